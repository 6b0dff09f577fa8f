# The bitmap and the filters, through the public headers.
add_library(core_fixtures STATIC fixtures/basics.c fixtures/filters.c fixtures/key_forms.c
                                 fixtures/measure.c fixtures/race.c fixtures/run_threads.c)
target_link_libraries(core_fixtures PUBLIC test_support)
# Plain declarations suit the static library, and a DLL's import library too.
target_compile_definitions(core_fixtures PRIVATE BLOOM_STATIC)

function(add_core_suite name)
  add_suite(${name} ${ARGN})
  # The fixtures call the library, so they must come first.
  get_target_property(libraries test_${name} LINK_LIBRARIES)
  set_target_properties(test_${name} PROPERTIES LINK_LIBRARIES "core_fixtures;${libraries}")
endfunction()

foreach(name accuracy bitmap_bad_input bitmap_edges bitmap_model classic combining counting
             filter_bad_input growing hashing key_forms library options overfull plan shrinking
             statistics window)
  add_core_suite(${name})
endforeach()
add_core_suite(batch_threads LABELS threads)
add_core_suite(concurrency LABELS threads)
add_core_suite(concurrent_growth LABELS threads)

target_include_directories(test_hashing SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
if(BLOOMKIT_SANITIZED)
  target_compile_definitions(test_bitmap_edges PRIVATE BLOOMKIT_SANITIZED)
elseif(CMAKE_CROSSCOMPILING_EMULATOR)
  target_compile_definitions(test_bitmap_edges PRIVATE BLOOMKIT_EMULATED)
endif()

# add_wrapped_suite(NAME [FUNCTION...]): the library's requests for memory and threads go to
# fixtures/faults.c, and its calls of each FUNCTION to the program's own __wrap_FUNCTION.
function(add_wrapped_suite name)
  add_core_suite(${name} STATIC)
  target_link_libraries(test_${name} PRIVATE core_faults)
  foreach(function malloc calloc free mmap mmap64 mremap munmap pthread_create ${ARGN})
    target_link_options(test_${name} PRIVATE LINKER:-wrap,${function})
  endforeach()
endfunction()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(core_faults OBJECT fixtures/faults.c fixtures/refusals.c)
  target_link_libraries(core_faults PRIVATE test_support)
  target_compile_definitions(core_faults PRIVATE _GNU_SOURCE)
  add_wrapped_suite(allocator)
  add_wrapped_suite(no_memory_to_make)
  add_wrapped_suite(no_memory_to_change)
endif()

# Too slow to be a test: see ./dev accuracy.
add_executable(accuracy_sweep EXCLUDE_FROM_ALL accuracy_sweep.c)
target_link_libraries(accuracy_sweep PRIVATE core_fixtures bloomkit::bloomkit)
