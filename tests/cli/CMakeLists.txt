if(NOT TARGET bloomkit_command OR NOT Python3_FOUND)
  return()
endif()

add_executable(live_user live_user.c)
target_link_libraries(live_user PRIVATE bloomkit::bloomkit)

foreach(topic verbs input packed fields key_forms safety state window live manual)
  add_test(NAME command_${topic} COMMAND Python3::Interpreter -B -m unittest test_${topic}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(command_${topic} PROPERTIES
    LABELS command
    ENVIRONMENT "BLOOMKIT=$<TARGET_FILE:bloomkit_command>;LIVE_USER=$<TARGET_FILE:live_user>")
endforeach()
