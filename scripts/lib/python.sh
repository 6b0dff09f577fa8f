# For the verbs that use the Python package as its users do.
source scripts/lib/common.sh

# One version for all of them, so that they share one build of the package.
python_version=3.11
python_tools=$build/conda/python-tools
python=$python_tools/bin/python

# pip_offline PYTHON VERB ARGUMENTS...: the build's tools come from conda-forge, not from an index.
pip_offline() {
  "$1" -m pip "$2" -q --no-index --no-build-isolation --no-deps --disable-pip-version-check \
    --no-cache-dir "${@:3}"
}

# Builds the package's wheel, installs it afresh in $build/python/site, and points Python at that.
install_package() {
  need_library_tools
  need_conda python-tools "python=$python_version" pip scikit-build-core ninja numpy 'pyarrow>=25' \
    pandas polars python-duckdb pyroaring pytest ruff mypy
  export PIP_ROOT_USER_ACTION=ignore
  rm -rf "$build/python/site" "$build/python/wheel"
  PATH=$PATH:$python_tools/bin pip_offline "$python" wheel . -w "$build/python/wheel" \
    -C "build-dir=$build/python/cmake" -C cmake.define.BLOOMKIT_WERROR=ON \
    -C cmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON
  pip_offline "$python" install --target "$build/python/site" "$build"/python/wheel/*.whl
  export PYTHONPATH=$build/python/site
  export BLOOMKIT_ARCHIVE=$build/python/cmake/library/src/libbloomkit.a # for C programs in tests
}

# For the tests that pass files between Python and the command. ./dev test shares this build.
build_command() {
  need_test_tools
  cmake --preset release -B "$build/release" --log-level=WARNING >/dev/null
  cmake --build "$build/release" -j "$jobs" --target bloomkit_command >/dev/null
  export BLOOMKIT_PROGRAM=$build/release/bin/bloomkit
  export BLOOMKIT_LIBRARY=$build/release/lib/libbloomkit.so
}
