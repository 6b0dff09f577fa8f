# Builds and runs the C programs in docs/examples.
function(add_example name)
  add_executable(example_${name} ${PROJECT_SOURCE_DIR}/docs/examples/${name}.c)
  target_link_libraries(example_${name} PRIVATE bloomkit::bloomkit ${ARGN})
endfunction()

# check_example(NAME PRINTS regex [CASE suffix] [FAILS] [ARGUMENTS ...] [LABELS ...])
function(check_example name)
  cmake_parse_arguments(PARSE_ARGV 1 check FAILS "PRINTS;CASE" "ARGUMENTS;LABELS")
  set(test example_${name}${check_CASE})
  set(command ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:example_${name}> ${check_ARGUMENTS})
  add_test(NAME ${test}
           COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${command}" "-DPRINTS=${check_PRINTS}"
                   -DEXIT=$<BOOL:${check_FAILS}> -P ${CMAKE_CURRENT_SOURCE_DIR}/check_output.cmake)
  set_tests_properties(${test} PROPERTIES LABELS "examples;${check_LABELS}")
endfunction()

# check_saved_file(TEST PRINTS regex ARGUMENTS ...): `bloomkit query` finds the keys in a file that
# the test example_TEST left, with no remark about their type.
function(check_saved_file test)
  cmake_parse_arguments(PARSE_ARGV 1 check "" PRINTS ARGUMENTS)
  if(TARGET bloomkit_command)
    add_test(NAME example_${test}_file COMMAND bloomkit_command query --count ${check_ARGUMENTS})
    set_property(TEST example_${test} APPEND PROPERTY FIXTURES_SETUP ${test}_file)
    set_tests_properties(example_${test}_file PROPERTIES
      LABELS examples FIXTURES_REQUIRED ${test}_file PASS_REGULAR_EXPRESSION "${check_PRINTS}")
  endif()
endfunction()

add_example(hello)
check_example(hello PRINTS "^1\n0\n$")

add_example(guide)
check_example(guide PRINTS "^1\n1\nWelcome, Bob.\n1 0 1\n1\n64 MiB hold 5[0-9]+ keys\n1 0\n$")

add_example(build_once)
check_example(build_once PRINTS "^100000 found in 128 KiB\n$")
check_saved_file(build_once PRINTS "^1\n$" ARGUMENTS ids.bloom -e 693)

add_example(spell_check)
string(ASCII 239 187 191 byte_order_mark)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/untidy.txt "${byte_order_mark}first\r\n\r\ncafé\n\n\nlast")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/blank.txt "\n\n")
check_example(spell_check CASE _untidy_list ARGUMENTS untidy.txt first café last lost
              PRINTS " 3 words.*first: ok\ncafé: ok\nlast: ok\nlost: misspelt\n$")
check_example(spell_check CASE _blank_list FAILS ARGUMENTS blank.txt PRINTS "^blank.txt: no words")
check_example(spell_check CASE _missing_list FAILS ARGUMENTS missing.txt PRINTS "^missing.txt: ")
set(dictionary /usr/share/dict/american-english-insane)
if(EXISTS ${dictionary})
  check_example(spell_check ARGUMENTS ${dictionary} receive recieve
                PRINTS "missed +0\n.* 0\\.[0-9]+% measured.*receive: ok\nrecieve: misspelt\n$")
endif()

find_package(OpenSSL 3 QUIET COMPONENTS Crypto)
if(OpenSSL_FOUND AND NOT CMAKE_CROSSCOMPILING AND NOT WIN32)
  add_example(passwords OpenSSL::Crypto)
  # The SHA-1s of "password" and "café".
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/hashes.txt
       "${byte_order_mark}5BAA61E4C9B93F3F0682250B6CF8331B7EE68FD8:12\r\n\r\n"
       "f424452a9673918c6f09b0cdd35b20be8e6ae7d7")
  check_example(passwords CASE _build ARGUMENTS build hashes.txt breached.bloom PRINTS "^2 hashes in ")
  check_example(passwords CASE _check ARGUMENTS check breached.bloom untidy.txt
                PRINTS "^line 1: not on the list\nline 3: breached\nline 6: not on the list\n$")
  set_tests_properties(example_passwords_build PROPERTIES FIXTURES_SETUP breached)
  set_tests_properties(example_passwords_check PROPERTIES FIXTURES_REQUIRED breached)
  check_saved_file(passwords_build PRINTS "^2\n$" ARGUMENTS breached.bloom -d : -f 1 hashes.txt)
  check_example(passwords CASE _not_hashes FAILS ARGUMENTS build untidy.txt unused.bloom
                PRINTS "^untidy.txt: line 1 does not start with a SHA-1")
endif()

add_example(feed)
check_example(feed PRINTS "day 7: stories 600 to 699\nday 8: stories 0 to 99\n")

add_example(four_billion)
check_example(four_billion ARGUMENTS 100000
              PRINTS "^100000 distinct.* is present\n[0-9]+ is absent\n.* missing is 1\n$")

if(NOT WIN32)
  add_example(crawler Threads::Threads)
  check_example(crawler LABELS threads PRINTS "^100000 pages with 400000 links took [0-9]+ fetches")
  add_example(prefork)
  # The example keeps its file, whose keys would let the next run pass whatever its workers did.
  add_test(NAME example_prefork_reset COMMAND ${CMAKE_COMMAND} -E rm -f requests.live)
  check_example(prefork PRINTS "^4 workers took 100000 requests, and their parent knows 100000\n$")
  set_tests_properties(example_prefork_reset PROPERTIES FIXTURES_SETUP no_requests)
  set_tests_properties(example_prefork PROPERTIES FIXTURES_REQUIRED no_requests)
  check_saved_file(prefork PRINTS "^1\n$" ARGUMENTS requests.live -e 99999)

  add_example(blocklist Threads::Threads)
  if(TARGET bloomkit_command AND Python3_FOUND)
    add_test(NAME example_blocklist
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_blocklist.py
                     $<TARGET_FILE:example_blocklist> $<TARGET_FILE:bloomkit_command>)
    set_tests_properties(example_blocklist PROPERTIES LABELS examples)
  endif()
endif()

find_path(SODIUM_INCLUDE_DIR sodium.h)
find_library(SODIUM_LIBRARY sodium)
if(SODIUM_INCLUDE_DIR AND SODIUM_LIBRARY)
  add_example(keyed_hash ${SODIUM_LIBRARY})
  target_include_directories(example_keyed_hash SYSTEM PRIVATE ${SODIUM_INCLUDE_DIR})
  check_example(keyed_hash PRINTS "4f1c: revoked\ntoken-9b07: valid\nmerging .*: the two differ")
endif()
