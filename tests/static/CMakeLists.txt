# Static filters, through the public headers.
add_core_suite(static_keys)
add_core_suite(static_life)
add_core_suite(static_threads LABELS threads)

add_core_suite(static_files LABELS files)
target_link_libraries(test_static_files PRIVATE file_tools)
target_compile_definitions(test_static_files PRIVATE
  GOLDEN_FOLDER="${PROJECT_SOURCE_DIR}/tests/files/golden")

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_wrapped_suite(static_memory)
endif()
