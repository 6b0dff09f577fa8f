if(NOT TARGET bloomkit_command OR NOT Python3_FOUND)
  return()
endif()

foreach(topic verbs input packed fields key_forms safety state window manual)
  add_test(NAME command_${topic} COMMAND Python3::Interpreter -B -m unittest test_${topic}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(command_${topic} PROPERTIES
    LABELS command ENVIRONMENT BLOOMKIT=$<TARGET_FILE:bloomkit_command>)
endforeach()
