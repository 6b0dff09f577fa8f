# For every target of this project, tests too.
if(MSVC)
  add_compile_options(/W4 $<$<BOOL:${BLOOMKIT_WERROR}>:/WX>)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
                      $<$<BOOL:${BLOOMKIT_WERROR}>:-Werror>)
endif()
