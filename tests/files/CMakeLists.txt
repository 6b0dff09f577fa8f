add_compile_definitions(_FILE_OFFSET_BITS=64)

# What the fuzzers share with the tests, and so needs neither CMocka nor the library.
add_library(file_tools STATIC reference_reader.c fixtures/forge.c fixtures/streams.c)
target_include_directories(file_tools PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(file_tools SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

# add_file_suite(NAME [STATIC]): each has a folder of its own to make files in.
function(add_file_suite name)
  add_suite(${name} ${ARGN} LABELS files SOURCES $<TARGET_OBJECTS:file_fixtures>)
  target_link_libraries(test_${name} PRIVATE file_tools)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set_tests_properties(${name} PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()

add_library(file_fixtures OBJECT fixtures/bytes.c fixtures/parts.c fixtures/samples.c fixtures/ways.c)
target_link_libraries(file_fixtures PRIVATE test_support)
target_compile_definitions(file_fixtures PRIVATE GOLDEN_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/golden")

foreach(name file_contents file_damage file_golden file_labels file_misuse file_paths
             file_round_trips file_rules parquet_filters parquet_headers)
  add_file_suite(${name})
endforeach()

if(UNIX)
  target_sources(file_fixtures PRIVATE fixtures/posix.c)
  add_file_suite(file_posix)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_file_suite(file_permissions)
  add_file_suite(file_sizes)
  add_file_suite(file_faults STATIC)
  foreach(call access write fchmod fsync linkat renameat)
    target_link_options(test_file_faults PRIVATE LINKER:-wrap,${call})
  endforeach()
endif()
