# macOS 11 on CMAKE_SYSTEM_PROCESSOR, without Apple's SDK. Nothing that it builds can be run here.
set(CMAKE_SYSTEM_NAME Darwin)
set(triplet ${CMAKE_SYSTEM_PROCESSOR}-macos.11.0)
set(CMAKE_INSTALL_NAME_TOOL false) # CMake insists on one, but only an install would run it
# The library must link without the C++ runtime.
set(CMAKE_EXE_LINKER_FLAGS_INIT -nostdlib++)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -nostdlib++)
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
