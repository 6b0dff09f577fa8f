# Debian's cross GCC for `triplet`.
set(CMAKE_C_COMPILER ${triplet}-gcc)
set(CMAKE_CXX_COMPILER ${triplet}-g++)
include(${CMAKE_CURRENT_LIST_DIR}/isolated.cmake)
