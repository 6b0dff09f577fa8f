# Every build compiles the targets, so that they do not rot; `./dev fuzz` links and runs them.
option(BLOOMKIT_FUZZ "Link the libFuzzer targets" OFF)

add_library(fuzz_exercise STATIC exercise.c)
target_link_libraries(fuzz_exercise PUBLIC file_tools bloomkit::static)

foreach(target fuzz_format fuzz_parquet fuzz_roaring)
  if(BLOOMKIT_FUZZ)
    add_executable(${target} ${target}.c)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${target} OBJECT ${target}.c)
  endif()
  target_link_libraries(${target} PRIVATE fuzz_exercise)
endforeach()

if(BLOOMKIT_FUZZ)
  # The library alone guides the fuzzer.
  foreach(target bloomkit_core bloomkit_static)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link
      -fsanitize-coverage-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/unguided.txt)
  endforeach()
endif()
