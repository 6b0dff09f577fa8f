# Growing filters under a host's allocator, merges and chosen keys. Their other tests are in core.
add_core_suite(growing_memory)
add_core_suite(growing_merges)

# The crowds' test counts the steps of the overflow table, in a copy of it that reports each branch.
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT BLOOMKIT_SANITIZED)
  add_library(counted_overflow OBJECT ${PROJECT_SOURCE_DIR}/src/kinds/growing/overflow_table.cpp)
  target_include_directories(counted_overflow PRIVATE
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(counted_overflow SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
  target_compile_options(counted_overflow PRIVATE -fno-exceptions -fsanitize-coverage=trace-pc)
  set_target_properties(counted_overflow PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_core_suite(growing_crowds STATIC SOURCES $<TARGET_OBJECTS:counted_overflow>)
  target_compile_definitions(test_growing_crowds PRIVATE COUNTS_STEPS)
else()
  add_core_suite(growing_crowds)
endif()
