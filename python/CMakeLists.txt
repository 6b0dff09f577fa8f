# The Python package's extension, with the library inside it. pip builds it: see pyproject.toml.
cmake_minimum_required(VERSION 3.21)
project(bloomkit_python LANGUAGES C CXX)

add_subdirectory(.. library EXCLUDE_FROM_ALL)
include(../cmake/Warnings.cmake)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
Python_add_library(_native MODULE WITH_SOABI ${sources})
target_link_libraries(_native PRIVATE bloomkit::static)
set_target_properties(_native PROPERTIES
  CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

if(NOT MSVC)
  # When Python ends a daemon thread it unwinds the stack, and no destructor may run without the GIL.
  target_compile_options(_native PRIVATE -fno-exceptions -fno-rtti)
endif()
if(NOT WIN32 AND NOT APPLE)
  # The wheel needs no C++ runtime, and exports nothing that could clash with another bloomkit.
  target_link_options(_native PRIVATE
    -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--gc-sections)
endif()

install(TARGETS _native DESTINATION bloomkit)
