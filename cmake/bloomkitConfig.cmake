# Defines bloomkit::bloomkit, the shared library, and bloomkit::static.
include("${CMAKE_CURRENT_LIST_DIR}/bloomkitTargets.cmake")
