# Key types, and the calls on one key.
add_core_suite(key_types)
add_core_suite(key_labels)
add_core_suite(each_filter)
add_core_suite(insert_queue)
add_core_suite(queue_readers LABELS threads)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_wrapped_suite(keys_memory)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  find_package(ICU QUIET COMPONENTS uc)
endif()
if(TARGET ICU::uc)
  add_core_suite(case_folding)
  target_link_libraries(test_case_folding PRIVATE ICU::uc)
endif()
