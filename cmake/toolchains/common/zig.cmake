# Zig's Clang, which brings the headers and libraries of `triplet` with it.
set(CMAKE_C_COMPILER zig cc -target ${triplet})
set(CMAKE_CXX_COMPILER zig c++ -target ${triplet})
include(${CMAKE_CURRENT_LIST_DIR}/isolated.cmake)
