# A project of its own, in C alone: `./dev consumers` builds it outside the checkout.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(bloomkit GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(bloomkit)
else()
  find_package(bloomkit 1.0 REQUIRED)
endif()

add_executable(with_shared main.c)
target_link_libraries(with_shared PRIVATE bloomkit::bloomkit)
add_executable(with_static main.c)
target_link_libraries(with_static PRIVATE bloomkit::static)
