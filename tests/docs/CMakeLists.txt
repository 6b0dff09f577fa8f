if(Python3_FOUND)
  add_test(NAME docs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_docs.py)
endif()

add_suite(options_table)
target_compile_definitions(test_options_table PRIVATE GUIDE="${PROJECT_SOURCE_DIR}/docs/c.md")
