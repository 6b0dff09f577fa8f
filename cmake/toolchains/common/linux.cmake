# Linux on CMAKE_SYSTEM_PROCESSOR; tests run under the qemu-user program `qemu`.
set(CMAKE_SYSTEM_NAME Linux)
set(triplet ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
# The library path keeps the loader from pairing itself with a multiarch libc of another version.
set(CMAKE_CROSSCOMPILING_EMULATOR ${qemu} -L /usr/${triplet} -E LD_LIBRARY_PATH=/usr/${triplet}/lib)
include(${CMAKE_CURRENT_LIST_DIR}/gcc.cmake)
