# How the library behaves towards the machine: kernels, stacks, signals, cancellation and sandboxes.
add_compile_definitions(_FILE_OFFSET_BITS=64 _GNU_SOURCE)

add_core_suite(kernels_agree)
target_include_directories(test_kernels_agree SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

if(UNIX)
  add_file_suite(interruptions)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_file_suite(seccomp)
endif()

# A sanitizer's frames are many times the real ones, and so are those of an unoptimised build.
if(BLOOMKIT_SANITIZED OR NOT CMAKE_BUILD_TYPE MATCHES Rel OR MSVC)
  return()
endif()
add_core_suite(stack_bound SOURCES stack_meter.c)
target_compile_definitions(test_stack_bound PRIVATE
  EXPORT_LIST="${PROJECT_SOURCE_DIR}/src/bloomkit.map")
if(BLOOMKIT_HAS_STACK_CLASH_PROTECTION)
  add_file_suite(stack_overflow)
endif()
