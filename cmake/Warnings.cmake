# For every target of this project, tests too.
if(MSVC)
  add_compile_options(/W4 $<$<BOOL:${BLOOMKIT_WERROR}>:/WX>)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
                      $<$<BOOL:${BLOOMKIT_WERROR}>:-Werror>)
  # In C an enum is how an integer constant is named.
  add_compile_options($<$<COMPILE_LANG_AND_ID:C,Clang,AppleClang>:-Wno-enum-float-conversion>)
endif()
