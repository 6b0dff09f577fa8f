# Holds today's library to the 1.0.0 release, which is built once from git history.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING OR BLOOMKIT_SANITIZED)
  return()
endif()

set(commit bf1526357c7283ff4d02be648a0fdd37890b1c13)
set(released ${CMAKE_CURRENT_BINARY_DIR}/1.0.0)

# It is compiled even without the history, so that the warnings and the lint always see it.
add_executable(test_released_files test_released_files.c)
target_link_libraries(test_released_files PRIVATE core_fixtures bloomkit::bloomkit ${CMAKE_DL_LIBS})
target_compile_definitions(test_released_files PRIVATE
  RELEASED_LIBRARY="${released}/build/lib/libbloomkit.so.1")

find_package(Git QUIET)
if(GIT_FOUND AND NOT EXISTS ${released}/source/CMakeLists.txt)
  execute_process(COMMAND ${GIT_EXECUTABLE} archive --output ${released}.tar ${commit}
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE failed ERROR_QUIET)
  if(NOT failed)
    file(ARCHIVE_EXTRACT INPUT ${released}.tar DESTINATION ${released}/source)
  endif()
endif()
if(NOT EXISTS ${released}/source/CMakeLists.txt)
  add_test(NAME released COMMAND ${CMAKE_COMMAND} -E echo "skipped: git has no commit ${commit} here")
  set_tests_properties(released PROPERTIES SKIP_REGULAR_EXPRESSION skipped LABELS release)
  return()
endif()

file(GLOB examples ${released}/source/docs/examples/*.c ${released}/source/docs/examples/cpp/tour.cpp)
if(NOT TARGET example_keyed_hash)
  list(FILTER examples EXCLUDE REGEX "keyed_hash[.]c$") # it needs libsodium
endif()
list(TRANSFORM examples REPLACE "^.*/([a-z_]+)[.]c(pp)?$" "example_\\1" OUTPUT_VARIABLE programs)

# It is only a reference, so it is optimised for a quick build.
include(ExternalProject)
ExternalProject_Add(released
  PREFIX ${released}/steps SOURCE_DIR ${released}/source BINARY_DIR ${released}/build
  CMAKE_ARGS -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 -DBLOOMKIT_COMMAND=OFF
             -DXXHASH_HEADER=${XXHASH_HEADER}
  BUILD_COMMAND ${CMAKE_COMMAND} --build . --target ${programs}
  INSTALL_COMMAND ""
  LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON)
add_dependencies(test_released_files released)
add_test(NAME released_files COMMAND test_released_files)

# Its examples still compile against today's headers.
add_library(released_sources OBJECT ${examples})
target_link_libraries(released_sources PRIVATE bloomkit::bloomkit)
set_target_properties(released_sources PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Its own builds of them pass its own checks on today's library, which the loader takes first.
add_test(NAME released_examples
         COMMAND ${CMAKE_COMMAND} -E env LD_PRELOAD=$<TARGET_FILE:bloomkit> ${CMAKE_CTEST_COMMAND}
                 --test-dir ${released}/build -R ^example_ --output-on-failure --no-tests=error)
set_tests_properties(released_files released_examples PROPERTIES LABELS release)
