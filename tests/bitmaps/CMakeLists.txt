# Rank and select, Roaring's format, and sparse sets.
add_library(bitmap_sets OBJECT sets.c)
target_link_libraries(bitmap_sets PRIVATE core_fixtures)

foreach(name ranks roaring sparse)
  add_core_suite(${name} SOURCES $<TARGET_OBJECTS:bitmap_sets>)
endforeach()
add_core_suite(bitmap_threads LABELS threads)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_wrapped_suite(bitmap_memory)
  # Sanitizers and emulators have memory of their own.
  if(NOT BLOOMKIT_SANITIZED AND NOT CMAKE_CROSSCOMPILING AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    add_core_suite(sparse_costs)
    target_compile_definitions(test_sparse_costs PRIVATE _GNU_SOURCE)
  endif()
endif()
