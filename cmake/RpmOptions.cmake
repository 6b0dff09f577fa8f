# CPack reads this once for each generator.
if(CPACK_GENERATOR STREQUAL RPM)
  # Staged under DESTDIR, so that bloom.pc names the real prefix.
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_PACKAGE_RELOCATABLE OFF)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
  set(CPACK_RPM_PACKAGE_LICENSE # see NOTICE
      "MIT AND BSD-2-Clause AND BSD-3-Clause AND Apache-2.0 AND Unicode-DFS-2016")
  set(CPACK_RPM_PACKAGE_GROUP "System Environment/Libraries")
  set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
  set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")
  # Folders that belong to the system's own packages.
  set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
      /usr/lib/cmake /usr/lib/pkgconfig /usr/lib64/cmake /usr/lib64/pkgconfig
      /usr/share/man /usr/share/man/man1 /usr/share/zsh /usr/share/zsh/site-functions
      /usr/share/bash-completion /usr/share/bash-completion/completions)
endif()
