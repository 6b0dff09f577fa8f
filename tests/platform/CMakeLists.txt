# How the library behaves towards the system: stacks, signals, cancellation and sandboxes.
add_compile_definitions(_FILE_OFFSET_BITS=64 _GNU_SOURCE)

if(UNIX)
  add_file_suite(interruptions)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_file_suite(seccomp)
endif()

# A sanitizer's frames are many times the real ones.
if(NOT BLOOMKIT_SANITIZED AND BLOOMKIT_HAS_STACK_CLASH_PROTECTION)
  add_file_suite(stack_overflow)
endif()
