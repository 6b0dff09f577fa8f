set(CMAKE_SYSTEM_PROCESSOR i686)
set(qemu qemu-i386)
include(${CMAKE_CURRENT_LIST_DIR}/common/linux.cmake)
