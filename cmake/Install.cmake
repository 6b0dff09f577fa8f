# Components: "runtime" and "development" here, "tools" in src/cli and "valkey" in src/valkey.
get_directory_property(libraries DIRECTORY src DEFINITION installed_libraries)
install(TARGETS ${libraries} EXPORT bloomkit
        RUNTIME COMPONENT runtime
        LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
        ARCHIVE COMPONENT development)
install(DIRECTORY include/bloomkit TYPE INCLUDE COMPONENT development)
install(FILES LICENSE NOTICE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/bloomkit COMPONENT runtime)

# find_package(bloomkit)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bloomkit)
write_basic_package_version_file(bloomkitConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT bloomkit NAMESPACE bloomkit:: FILE bloomkitTargets.cmake
        DESTINATION ${package_folder} COMPONENT development)
install(FILES cmake/bloomkitConfig.cmake ${PROJECT_BINARY_DIR}/bloomkitConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT development)

# pkg-config bloom. The prefix is left for the install step to fill in.
set(pc_prefix "@installed_prefix@")
foreach(folder libdir includedir)
  string(TOUPPER ${folder} name)
  set(pc_${folder} "\${prefix}")
  cmake_path(APPEND pc_${folder} "${CMAKE_INSTALL_${name}}") # an absolute path replaces it
  string(REPLACE " " "\\ " pc_${folder} "${pc_${folder}}")
endforeach()
get_directory_property(pc_private_libraries DIRECTORY src DEFINITION static_libraries)
list(TRANSFORM pc_private_libraries PREPEND -l REGEX "^[^-]")
list(JOIN pc_private_libraries " " pc_private_libraries)
if(NOT bloomkit IN_LIST libraries) # every link is static, with or without --static
  set(pc_cflags " -DBLOOM_STATIC")
  set(pc_libraries " ${pc_private_libraries}")
endif()
configure_file(bloom.pc.in pkgconfig/bloom.pc.in @ONLY)
configure_file(cmake/InstallPkgConfig.cmake.in InstallPkgConfig.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/InstallPkgConfig.cmake COMPONENT development)
