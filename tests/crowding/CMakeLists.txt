# Keys that are chosen to crowd one bucket, block or range.
add_core_suite(crowding)

# Only from the inside can a search's length be seen without a clock.
add_executable(test_side_table test_side_table.cpp)
target_link_libraries(test_side_table PRIVATE test_support bloomkit::static)
target_include_directories(test_side_table PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(test_side_table SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
add_test(NAME side_table COMMAND test_side_table)
set_tests_properties(side_table PROPERTIES LABELS suite)
