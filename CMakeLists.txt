cmake_minimum_required(VERSION 3.21)

# The version is written once, in the public header.
file(STRINGS include/bloomkit/library.h version_lines REGEX "^#define BLOOM_VERSION_[A-Z]+ [0-9]+$")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)

project(bloomkit VERSION ${version} DESCRIPTION "Fast bitmaps and Bloom filters" LANGUAGES C CXX)

option(BLOOMKIT_WERROR "Treat compiler warnings as errors" OFF)
option(BLOOMKIT_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL)
  set(BLOOMKIT_COMMAND AUTO CACHE STRING "Build the command: ON, OFF, or AUTO (if it can be)")
  include(CMakeDependentOption)
  cmake_dependent_option(BLOOMKIT_VALKEY "Build the module for Valkey and Redis" ON
                         "CMAKE_SYSTEM_NAME STREQUAL Linux;NOT BLOOMKIT_SANITIZED" OFF)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  # One folder, so that programs find the DLL on Windows.
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(cmake/Warnings.cmake)

add_subdirectory(src)

if(BLOOMKIT_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Packages.cmake)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  add_subdirectory(tests)
endif()
