set(CMAKE_SYSTEM_PROCESSOR powerpc)
set(qemu qemu-ppc)
include(${CMAKE_CURRENT_LIST_DIR}/common/linux.cmake)
