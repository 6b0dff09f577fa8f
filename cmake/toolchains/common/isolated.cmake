# Keeps the host's headers and libraries out of a cross build.
list(APPEND CMAKE_FIND_ROOT_PATH /usr/${triplet})
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
