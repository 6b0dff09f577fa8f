# Shared by the verbs, which run from the top of the checkout.
set -euo pipefail

build=${BLOOMKIT_BUILD:-$PWD/build}
jobs=$(getconf _NPROCESSORS_ONLN)

fail() {
  echo "dev: $*" >&2
  exit 1
}

as_root() {
  if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi
}

# A probe is an absolute path, a C or C++ header, or a command.
present() {
  case $1 in
    /*) compgen -G "$1" >/dev/null ;;
    *.h | *.hpp) echo "#include <$1>" | c++ -E -x c++ - >/dev/null 2>&1 ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

# need PACKAGE=PROBE...: installs the Debian packages whose probes fail, or names them.
need() {
  local missing=() entry
  for entry; do
    present "${entry#*=}" || missing+=("${entry%%=*}")
  done
  ((${#missing[@]})) || return 0
  present apt-get || fail "please install your system's equivalent of: ${missing[*]}"
  echo "dev: installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_library_tools() {
  need g++=c++ make=make cmake=cmake pkg-config=pkg-config libxxhash-dev=xxhash.h
}

need_command_libraries() {
  need libcli11-dev=CLI/CLI.hpp libarchive-dev=archive.h libsimdjson-dev=simdjson.h \
    zlib1g-dev=zlib.h libbz2-dev=bzlib.h liblzma-dev=lzma.h libzstd-dev=zstd.h liblz4-dev=lz4frame.h
}

# What a build with the command and the tests takes.
need_test_tools() {
  need_library_tools
  need_command_libraries
  need libcmocka-dev=cmocka.h libsodium-dev=sodium.h libssl-dev=openssl/sha.h \
    libicu-dev=unicode/uchar.h libleveldb-dev=leveldb/c.h \
    python3=python3 libarchive-tools=bsdtar \
    bzip2=bzip2 xz-utils=xz zstd=zstd lz4=lz4 zip=zip 7zip=7zz \
    libfaketime='/usr/lib/*/faketime/libfaketime.so.1' \
    wamerican-insane=/usr/share/dict/american-english-insane
}

# need_conda NAME PACKAGE...: leaves conda-forge's packages in $build/conda/NAME.
need_conda() {
  local prefix=$build/conda/$1
  [[ -f $prefix/.complete ]] && return
  present micromamba || fail "please install micromamba, which fetches from conda-forge: ${*:2}"
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "${@:2}" >&2
  touch "$prefix/.complete"
}

# build_preset NAME [CMAKE ARGUMENTS]: configures and builds a preset in $build/NAME.
build_preset() {
  cmake --preset "$1" -B "$build/$1" --log-level=WARNING \
    ${BLOOMKIT_WERROR:+"-DBLOOMKIT_WERROR=$BLOOMKIT_WERROR"} "${@:2}" >/dev/null
  cmake --build "$build/$1" -j "$jobs"
}

# run_tests NAME [CTEST ARGUMENTS]
run_tests() {
  ctest --test-dir "$build/$1" -j "$jobs" --output-on-failure --no-tests=error "${@:2}"
}
