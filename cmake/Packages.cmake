# CPack: a source tarball and an RPM. The Debian packages are in cmake/debian.
set(CPACK_PACKAGE_VENDOR "The bloomkit authors")
set(CPACK_PACKAGE_CONTACT "The bloomkit authors <bloomkit@example.org>")
set(CPACK_PACKAGE_DESCRIPTION "Bitmaps and Bloom filters behind a stable C ABI.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME bloomkit-${PROJECT_VERSION})
# These are patterns over whole paths.
foreach(folder SOURCE BINARY)
  string(REGEX REPLACE "[][.*+?^$()|\\]" "\\\\\\0" ${folder}_pattern "${PROJECT_${folder}_DIR}")
endforeach()
set(CPACK_SOURCE_IGNORE_FILES
    "^${SOURCE_pattern}/(\\.git(/|$)|build[^/]*/)" "^${BINARY_pattern}/" "/__pycache__/")

set(CPACK_GENERATOR RPM)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/RpmOptions.cmake)

include(CPack)
