# `./dev abi` and `./dev consumers` run this folder. This holds its C to the warnings and the lint.
add_library(consumer_source OBJECT consumer/main.c)
target_link_libraries(consumer_source PRIVATE bloomkit::bloomkit)

if(WIN32)
  add_suite(windows_paths)
  target_include_directories(test_windows_paths SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
endif()
