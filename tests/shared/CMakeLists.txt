# One filter or bitmap for many threads, and for many processes.
add_compile_definitions(_FILE_OFFSET_BITS=64 _GNU_SOURCE)

add_core_suite(shared_objects)
target_compile_definitions(test_shared_objects PRIVATE
  GOLDEN_FOLDER="${PROJECT_SOURCE_DIR}/tests/files/golden")
add_core_suite(shared_threads LABELS threads)
add_core_suite(blocked_writers LABELS threads)

if(UNIX)
  add_core_suite(shared_processes)
endif()
