#!/usr/bin/env bash
# Install the library under the build folder, and spell-check with it; arguments are words to check
source scripts/lib/common.sh

words=/usr/share/dict/american-english-insane
need_library_tools
need wamerican-insane=$words

echo "Building and installing the library..."
cmake -S . -B "$build/demo" --log-level=WARNING -DBUILD_TESTING=OFF -DBLOOMKIT_COMMAND=OFF \
  -DCMAKE_INSTALL_LIBDIR=lib >/dev/null
prefix=$(cd "$build/demo" && pwd)/prefix
cmake --build "$build/demo" -j "$jobs" >/dev/null
cmake --install "$build/demo" --prefix "$prefix" >/dev/null

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
# shellcheck disable=SC2162 # pkg-config escapes the spaces in a path with backslashes
read -a flags < <(pkg-config --cflags --libs bloom)
cc -O2 docs/examples/spell_check.c "${flags[@]}" -Wl,-rpath,"$prefix/lib" -o "$build/demo/spell_check"

(($#)) || set -- receive recieve separate seperete
"$build/demo/spell_check" $words "$@"
