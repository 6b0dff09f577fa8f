if(NOT TARGET bloomkit_command OR CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(Python3 3.9 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(WARNING "The command's tests need Python 3.9, and are left out")
  return()
endif()

foreach(topic verbs input safety)
  add_test(NAME command_${topic} COMMAND Python3::Interpreter -B -m unittest test_${topic}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(command_${topic} PROPERTIES
    LABELS command ENVIRONMENT BLOOMKIT=$<TARGET_FILE:bloomkit_command>)
endforeach()
