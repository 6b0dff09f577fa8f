set(CMAKE_SYSTEM_PROCESSOR s390x)
set(qemu qemu-s390x)
include(${CMAKE_CURRENT_LIST_DIR}/common/linux.cmake)
