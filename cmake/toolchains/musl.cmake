# x86-64 Linux with musl; tests run under the loader of Debian's musl package.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(triplet x86_64-linux-musl)
# Linked statically, musl's own allocations would reach the tests that count ours.
set(CMAKE_EXE_LINKER_FLAGS_INIT -dynamic)
include(${CMAKE_CURRENT_LIST_DIR}/common/zig.cmake)
