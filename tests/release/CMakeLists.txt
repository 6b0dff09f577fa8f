# Holds today's library to the earlier releases, each of which is built once from git history.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING OR BLOOMKIT_SANITIZED)
  return()
endif()

# It is compiled even without the history, so that the warnings and the lint always see it.
add_executable(test_released_files test_released_files.c)
target_link_libraries(test_released_files PRIVATE core_fixtures bloomkit::bloomkit ${CMAKE_DL_LIBS})

find_package(Git QUIET)
include(ExternalProject)

# Vector kernels would take most of the build's time, and give the same bits as the portable one.
function(extract_release commit folder)
  execute_process(COMMAND ${GIT_EXECUTABLE} archive --output ${folder}.tar ${commit}
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE failed ERROR_QUIET)
  if(NOT failed)
    file(ARCHIVE_EXTRACT INPUT ${folder}.tar DESTINATION ${folder}/source)
    file(READ ${folder}/source/src/kernels/kernel.h header)
    string(REGEX REPLACE "#define BLOOMKIT_(X86_KERNELS|NEON_KERNEL)" "" header "${header}")
    file(WRITE ${folder}/source/src/kernels/kernel.h "${header}")
  endif()
endfunction()

# guard_release(VERSION COMMIT [CMAKE ARGUMENTS])
function(guard_release version commit)
  set(name released_${version})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${version})
  if(GIT_FOUND AND NOT EXISTS ${folder}/source/CMakeLists.txt)
    extract_release(${commit} ${folder})
  endif()
  if(NOT EXISTS ${folder}/source/CMakeLists.txt)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: git has no commit ${commit} here")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped LABELS release)
    return()
  endif()

  file(GLOB examples ${folder}/source/docs/examples/*.c ${folder}/source/docs/examples/cpp/tour.cpp)
  # Those that today's tests do not build either, for lack of a library, are left out.
  set(programs)
  foreach(example ${examples})
    cmake_path(GET example STEM stem)
    if(TARGET example_${stem})
      list(APPEND programs example_${stem})
    elseif(stem MATCHES "keyed_hash|passwords")
      list(REMOVE_ITEM examples ${example})
    endif()
  endforeach()

  # It is only a reference, so it is not optimised.
  ExternalProject_Add(${name}
    PREFIX ${folder}/steps SOURCE_DIR ${folder}/source BINARY_DIR ${folder}/build
    CMAKE_ARGS -DCMAKE_BUILD_TYPE=None -DBLOOMKIT_COMMAND=OFF -DXXHASH_HEADER=${XXHASH_HEADER} ${ARGN}
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target ${programs}
    INSTALL_COMMAND ""
    LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON)
  add_dependencies(test_released_files ${name})
  add_test(NAME ${name}_files WORKING_DIRECTORY ${folder}
           COMMAND test_released_files ${folder}/build/lib/libbloomkit.so.1 ${version})

  # Its examples still compile against today's headers.
  add_library(${name}_sources OBJECT ${examples})
  target_link_libraries(${name}_sources PRIVATE bloomkit::bloomkit)
  target_compile_options(${name}_sources PRIVATE -O0)
  set_target_properties(${name}_sources PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  # Its own builds of them pass its own checks on today's library, which the loader takes first.
  add_test(NAME ${name}_examples
           COMMAND ${CMAKE_COMMAND} -E env LD_PRELOAD=$<TARGET_FILE:bloomkit> ${CMAKE_CTEST_COMMAND}
                   --test-dir ${folder}/build -R ^example_ --output-on-failure --no-tests=error)
  set_tests_properties(${name}_files ${name}_examples PROPERTIES LABELS release)
endfunction()

guard_release(1.0.0 bf1526357c7283ff4d02be648a0fdd37890b1c13)
# That option has it compile each folder as one unit, and leave out its own copy of this guard.
guard_release(1.1.0 61e1f6692af288663eca525c24509552849f3927 -DBLOOMKIT_SANITIZED=ON)
guard_release(1.2.0 0d85990a797d73b604d922a0163b316a867a9342 -DBLOOMKIT_SANITIZED=ON)
