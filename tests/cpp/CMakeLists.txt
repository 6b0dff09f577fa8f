add_executable(test_wrapper test_wrapper.cpp)
target_link_libraries(test_wrapper PRIVATE test_support bloomkit::bloomkit)
add_test(NAME wrapper COMMAND test_wrapper)

add_executable(example_tour ${PROJECT_SOURCE_DIR}/docs/examples/cpp/tour.cpp)
target_link_libraries(example_tour PRIVATE bloomkit::bloomkit)
add_test(NAME example_tour COMMAND example_tour)
string(JOIN "\r?\n" expected "seats taken: 1" "apple: 1, pear: 0" "3,4: 1, 4,3: 0"
       "too many for 1%, but all stored" "found: 5000" "$")
set_tests_properties(example_tour PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")

set_tests_properties(wrapper example_tour PROPERTIES LABELS suite)
