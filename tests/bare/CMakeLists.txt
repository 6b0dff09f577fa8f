# For storage engines: bare filters, and views.
add_core_suite(bare)
target_include_directories(test_bare SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
add_core_suite(bare_rates)

include(CheckSymbolExists)
check_symbol_exists(mallinfo2 malloc.h BLOOMKIT_HAS_MALLINFO2)
if(BLOOMKIT_HAS_MALLINFO2 AND NOT BLOOMKIT_SANITIZED) # sanitizers have a heap of their own
  add_core_suite(view_costs)
endif()

find_path(LEVELDB_INCLUDE_DIR leveldb/c.h)
find_library(LEVELDB_LIBRARY leveldb)
if(LEVELDB_INCLUDE_DIR AND LEVELDB_LIBRARY AND NOT CMAKE_CROSSCOMPILING)
  # It may have been built with another C++ library than ours.
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_INCLUDES ${LEVELDB_INCLUDE_DIR})
  set(CMAKE_REQUIRED_LIBRARIES ${LEVELDB_LIBRARY})
  check_cxx_source_compiles([[
    #include <leveldb/db.h>
    int main() { return leveldb::DB::Open({}, "", nullptr).ok(); }]] BLOOMKIT_LINKS_LEVELDB)
endif()
if(BLOOMKIT_LINKS_LEVELDB)
  add_executable(test_leveldb test_leveldb.cpp)
  target_include_directories(test_leveldb PRIVATE ${PROJECT_SOURCE_DIR}/docs/examples/cpp)
  target_include_directories(test_leveldb SYSTEM PRIVATE ${LEVELDB_INCLUDE_DIR})
  target_link_libraries(test_leveldb PRIVATE test_support bloomkit::bloomkit ${LEVELDB_LIBRARY})
  add_test(NAME leveldb COMMAND test_leveldb)
  set_tests_properties(leveldb PROPERTIES LABELS examples)
endif()
