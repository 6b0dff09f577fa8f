# The cuckoo filter, through the public headers.
add_core_suite(cuckoo)
add_core_suite(cuckoo_plan)
foreach(name cuckoo_model cuckoo_files)
  add_core_suite(${name})
  target_link_libraries(test_${name} PRIVATE file_tools)
endforeach()
target_compile_definitions(test_cuckoo_files PRIVATE
  GOLDEN_FOLDER="${PROJECT_SOURCE_DIR}/tests/files/golden")

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_wrapped_suite(cuckoo_no_memory)
endif()
