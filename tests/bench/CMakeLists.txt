# A project of its own, since only `./dev bench` has the peers. It links the shared library that is
# in BLOOMKIT_BUILD, as a user's program would.
cmake_minimum_required(VERSION 3.21)
project(bloomkit_bench LANGUAGES CXX)

set(PEERS "" CACHE PATH "A prefix with Boost 1.90 or later and CRoaring")
set(BLOOMKIT_BUILD "" CACHE PATH "A build of bloomkit")

set(KERNEL "" CACHE STRING "The kernel to run on; by default the best that this CPU has")

# The peers get the instructions that the kernel has.
if(KERNEL STREQUAL avx2)
  set(instructions -march=x86-64-v3)
elseif(NOT KERNEL STREQUAL portable)
  set(instructions -march=native)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(../../cmake/Warnings.cmake)
find_package(benchmark REQUIRED)
find_package(Threads REQUIRED)

# A copy, since the prefix's lib folder also holds its own libstdc++.
file(GLOB roaring ${PEERS}/lib/libroaring.so*)
file(COPY ${roaring} DESTINATION peers)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench ${sources})
target_compile_options(bench PRIVATE -O3 ${instructions} -DNDEBUG)
target_compile_definitions(bench PRIVATE BENCH_KERNEL="${KERNEL}")
target_include_directories(bench PRIVATE ../../include)
target_include_directories(bench SYSTEM PRIVATE ${PEERS}/include)
target_link_libraries(bench PRIVATE ${BLOOMKIT_BUILD}/lib/libbloomkit.so
                      ${PROJECT_BINARY_DIR}/peers/libroaring.so bloom leveldb sdsl benchmark::benchmark Threads::Threads)
# GCC 12 warns about its own AVX-512 header, as Boost uses it.
target_compile_options(bench PRIVATE
                       "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
