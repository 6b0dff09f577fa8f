# For the verbs that use the library as its users do.
source scripts/lib/common.sh

# Installs the library afresh in $build/prefix, and points pkg-config and the loader at it.
install_library() {
  local prefix=$build/prefix component
  need_test_tools # the release build is shared with ./dev test
  cmake --preset release -B "$build/release" --log-level=WARNING >/dev/null
  cmake --build "$build/release" -j "$jobs" --target bloomkit bloomkit_static >/dev/null
  rm -rf "$prefix"
  for component in runtime development; do
    cmake --install "$build/release" --prefix "$prefix" --component $component >/dev/null
  done
  PKG_CONFIG_PATH=$(find "$prefix" -name pkgconfig)
  LD_LIBRARY_PATH=$(dirname "$PKG_CONFIG_PATH")
  export PKG_CONFIG_PATH LD_LIBRARY_PATH
  unset BLOOMKIT_LIBRARY
}
