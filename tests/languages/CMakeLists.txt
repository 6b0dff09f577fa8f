# ./dev languages and ./dev python build these for themselves. Here they meet the project's
# warnings and linters.
if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  add_library(language_programs OBJECT keys.c timed_calls.c
              ${PROJECT_SOURCE_DIR}/docs/examples/cpp/query.cpp
              ${PROJECT_SOURCE_DIR}/docs/examples/parquet_probe.c)
  target_link_libraries(language_programs PRIVATE bloomkit::bloomkit)
endif()
