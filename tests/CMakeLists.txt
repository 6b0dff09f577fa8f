# Labels: "suite" is the CMocka programs, which also run on other platforms and under sanitizers;
# "threads" is those of them that TSan runs; "command" drives the bloomkit command.
find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(FATAL_ERROR "The tests need CMocka (libcmocka-dev on Debian). "
                      "To build without them, pass -DBUILD_TESTING=OFF.")
endif()
find_package(Threads REQUIRED)

add_library(test_support STATIC support/main.c support/support.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
# Plain declarations suit the static library, and a DLL's import library too.
target_compile_definitions(test_support PRIVATE BLOOM_STATIC)
target_link_libraries(test_support PUBLIC ${CMOCKA_LIBRARY} Threads::Threads $<$<NOT:$<BOOL:${WIN32}>>:m>)

# add_suite(NAME [STATIC] [LABELS ...] [SOURCES ...]): the CMocka program test_NAME.c.
function(add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite STATIC "" "LABELS;SOURCES")
  add_executable(test_${name} test_${name}.c ${suite_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_support
                        $<IF:$<BOOL:${suite_STATIC}>,bloomkit::static,bloomkit::bloomkit>)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS "suite;${suite_LABELS}")
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  find_package(Python3 3.9 COMPONENTS Interpreter)
  if(NOT Python3_FOUND)
    message(WARNING "The tests of the command and the manual need Python 3.9, and are left out")
  endif()
endif()

# The other folders use these two's fixtures. The benchmark is a project of its own.
set(folders core files)
file(GLOB others CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM others REPLACE "/.*" "")
list(REMOVE_ITEM others bench ${folders})
foreach(folder ${folders} ${others})
  add_subdirectory(${folder})
endforeach()
