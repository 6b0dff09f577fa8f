if(NOT TARGET bloomkit_command OR NOT Python3_FOUND)
  return()
endif()

set(programs "BLOOMKIT=$<TARGET_FILE:bloomkit_command>")
foreach(program live_user make_untyped)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE bloomkit::bloomkit)
  string(TOUPPER ${program} variable)
  list(APPEND programs "${variable}=$<TARGET_FILE:${program}>")
endforeach()

foreach(topic verbs input packed fields keyless bad_records key_forms untyped safety state window live advice manual layers)
  add_test(NAME command_${topic} COMMAND Python3::Interpreter -B -m unittest test_${topic}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(command_${topic} PROPERTIES LABELS command ENVIRONMENT "${programs}")
endforeach()
