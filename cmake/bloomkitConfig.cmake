# Defines bloomkit::bloomkit, the shared library, and bloomkit::static.
include("${CMAKE_CURRENT_LIST_DIR}/bloomkitTargets.cmake")

# Where BUILD_SHARED_LIBS installed only one of them, both names stand for that one.
if(NOT TARGET bloomkit::bloomkit)
  add_library(bloomkit::bloomkit ALIAS bloomkit::static)
elseif(NOT TARGET bloomkit::static)
  add_library(bloomkit::static ALIAS bloomkit::bloomkit)
endif()
