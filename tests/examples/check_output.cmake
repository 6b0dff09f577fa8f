# Runs COMMAND, and checks its exit code and its output together, which CTest alone cannot.
execute_process(COMMAND ${COMMAND} RESULT_VARIABLE code OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(NOT code STREQUAL EXIT OR NOT output MATCHES "${PRINTS}")
  message(FATAL_ERROR "Expected exit code ${EXIT} and:\n${PRINTS}\nGot exit code ${code} and:\n${output}")
endif()
