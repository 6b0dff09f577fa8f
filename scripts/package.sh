#!/usr/bin/env bash
# Build and check the source tarball, the RPM and the Debian packages: [source] [rpm] [deb]
source scripts/lib/common.sh

work=$build/package
out=$build/packages

make_source() {
  cpack --config "$work/rpm/CPackSourceConfig.cmake" -B "$work/rpm" >/dev/null
  cp "$work/rpm/bloomkit-$version.tar.gz" "$out"
}

# check_module PACKAGE: standard input lists its files, as `ls -l` does.
check_module() {
  grep '^-rwxr-xr-x .*/bloomkit/bloomkit-valkey.so$' >/dev/null ||
    fail "$1 lacks the server module, or it is not executable, as servers require"
}

make_rpm() {
  need rpm=rpmbuild cpio=cpio
  cmake --build "$work/rpm" -j "$jobs" >/dev/null
  rm -f "$work"/rpm/*.rpm "$out"/*.rpm
  cpack --config "$work/rpm/CPackConfig.cmake" -B "$work/rpm" >/dev/null
  cp "$work"/rpm/*.rpm "$out"

  rpm -qp --provides "$out"/*.rpm | grep -F 'libbloomkit.so.1(BLOOMKIT_1.0)' >/dev/null ||
    fail "the RPM does not provide the library"
  rpm2cpio "$out"/*.rpm | cpio --quiet -i --to-stdout '*/bloom.pc' | grep -x prefix=/usr >/dev/null ||
    fail "the RPM's bloom.pc has the wrong prefix"
  rpm -qpl "$out"/*.rpm | grep '/NOTICE$' >/dev/null || fail "the RPM lacks NOTICE"
  rpm -qplv "$out"/*.rpm | check_module "the RPM"
  [[ $(rpm -qp --queryformat '%{LICENSE}' "$out"/*.rpm) == *Unicode* ]] ||
    fail "the RPM does not name the licence of Unicode's data"
}

# From the tarball, which shows that it is complete. Set DEB_BUILD_OPTIONS= to run the suite too.
make_deb() {
  need build-essential=dpkg-buildpackage debhelper=dh lintian=lintian
  [[ $(dpkg-parsechangelog -l cmake/debian/changelog -S Version) == "$version"-* ]] ||
    fail "cmake/debian/changelog has no entry for $version"
  make_source
  rm -rf "$work/deb" "$out"/*.deb
  mkdir "$work/deb"
  cp "$out/bloomkit-$version.tar.gz" "$work/deb/bloomkit_$version.orig.tar.gz"
  tar -xf "$work"/deb/*.orig.tar.gz -C "$work/deb"
  (
    cd "$work/deb/bloomkit-$version"
    cp -r cmake/debian debian
    DEB_BUILD_OPTIONS=${DEB_BUILD_OPTIONS-nocheck} dpkg-buildpackage --no-sign -J"$jobs"
  ) >"$work/deb.log" 2>&1 || fail "the Debian build failed: $(tail -n 40 "$work/deb.log")"
  cp "$work"/deb/*.deb "$out"
  local deb
  for deb in "$out"/*.deb; do
    [[ $deb == *-dbgsym_* || $(dpkg-deb --contents "$deb") == */NOTICE* ]] || fail "$deb lacks NOTICE"
  done
  dpkg-deb --contents "$out"/bloomkit-valkey_*.deb | check_module bloomkit-valkey
  lint_debs
  try_debs
}

lint_debs() {
  local report
  report=$(lintian --allow-root --display-info --fail-on error "$work"/deb/*.changes) ||
    fail "lintian says: $report"
  echo "$report"
  # Lintian takes missing hardening as a mere remark.
  [[ $report != *hardening-no-* ]] || fail "the packages are not hardened"
}

# Installs the packages beside libbloom-dev, uses them, and removes them again.
try_debs() (
  local packages=(libbloomkit1 libbloomkit-dev bloomkit-tools)
  need libbloom-dev=/usr/include/bloom.h
  if dpkg-query -W -f '${Status}\n' "${packages[@]}" 2>/dev/null | grep ' installed' >/dev/null; then
    fail "the packages are in $out, but cannot be tried while bloomkit is installed"
  fi
  trap 'as_root dpkg --purge "${packages[@]}" >/dev/null' EXIT
  as_root dpkg --install "$out"/{libbloomkit1,libbloomkit-dev,bloomkit-tools}_*.deb >/dev/null
  # shellcheck disable=SC2046 # the flags are separate words
  cc tests/abi/consumer/main.c -include bloom.h $(pkg-config --cflags --libs bloom) -lbloom \
    -o "$work/consumer"
  "$work/consumer"
  dpkg-deb --fsys-tarfile "$out"/libbloomkit1_*.deb | tar -xO --wildcards '*/copyright' |
    grep '^License: Unicode' >/dev/null || fail "the copyright file omits Unicode's licence"
  /usr/bin/bloomkit --version
)

need_test_tools
mkdir -p "$out"
# Laid out as RPM systems expect, whatever the host is.
cmake -S . -B "$work/rpm" --log-level=WARNING -DBUILD_TESTING=OFF -DBLOOMKIT_COMMAND=ON \
  -DCMAKE_INSTALL_PREFIX=/usr -DCMAKE_INSTALL_LIBDIR="lib$(getconf LONG_BIT | sed /32/d)" \
  -DCMAKE_INSTALL_SO_NO_EXE=OFF >/dev/null
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$work/rpm/CMakeCache.txt")

(($#)) || set -- rpm deb
for kind; do
  case $kind in
    source | rpm | deb) "make_$kind" ;;
    *) fail "unknown kind of package '$kind': see ./dev help" ;;
  esac
done
ls -d "$out"/*
