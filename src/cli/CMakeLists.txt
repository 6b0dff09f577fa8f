set(obstacle "")
if(WIN32)
  set(obstacle "it needs a POSIX system")
else()
  find_package(CLI11 2 CONFIG QUIET)
  find_package(simdjson CONFIG QUIET)
  foreach(package LibArchive ZLIB BZip2 LibLZMA Iconv Threads)
    find_package(${package} QUIET)
  endforeach()
  # Not every system has CMake packages for these two.
  set(zstd_header zstd.h)
  set(lz4_header lz4frame.h)
  foreach(name zstd lz4)
    find_path(BLOOMKIT_${name}_INCLUDE_DIR ${${name}_header})
    find_library(BLOOMKIT_${name}_LIBRARY ${name})
    mark_as_advanced(BLOOMKIT_${name}_INCLUDE_DIR BLOOMKIT_${name}_LIBRARY)
    if(BLOOMKIT_${name}_INCLUDE_DIR AND BLOOMKIT_${name}_LIBRARY)
      add_library(bloomkit_${name} UNKNOWN IMPORTED)
      set_target_properties(bloomkit_${name} PROPERTIES
        IMPORTED_LOCATION ${BLOOMKIT_${name}_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES ${BLOOMKIT_${name}_INCLUDE_DIR})
    endif()
  endforeach()

  set(libraries CLI11::CLI11 simdjson::simdjson LibArchive::LibArchive ZLIB::ZLIB BZip2::BZip2
                LibLZMA::LibLZMA bloomkit_zstd bloomkit_lz4 Iconv::Iconv Threads::Threads)
  set(debian_packages libcli11-dev libsimdjson-dev libarchive-dev zlib1g-dev libbz2-dev
                      liblzma-dev libzstd-dev liblz4-dev libc6-dev libc6-dev)
  set(missing "")
  foreach(library package IN ZIP_LISTS libraries debian_packages)
    if(NOT TARGET ${library})
      list(APPEND missing ${package})
    endif()
  endforeach()
  if(missing)
    list(JOIN missing " " missing)
    set(obstacle "it needs what Debian calls ${missing}")
  endif()
endif()
if(obstacle)
  string(TOUPPER "${BLOOMKIT_COMMAND}" wanted)
  if(NOT wanted STREQUAL "AUTO")
    message(FATAL_ERROR "The bloomkit command cannot be built: ${obstacle}. "
                        "To do without it, pass -DBLOOMKIT_COMMAND=OFF.")
  endif()
  message(STATUS "Skipping the bloomkit command: ${obstacle}")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(bloomkit_command ${sources})
set_target_properties(bloomkit_command PROPERTIES OUTPUT_NAME bloomkit)
target_include_directories(bloomkit_command PRIVATE .)
target_compile_definitions(bloomkit_command PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(bloomkit_command PRIVATE bloomkit::bloomkit ${libraries})
if(BLOOMKIT_SANITIZED) # in a few units, like the library
  set_target_properties(bloomkit_command PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  target_compile_options(bloomkit_command PRIVATE -Wno-shadow)
endif()

if(BLOOMKIT_INSTALL)
  # The loader searches /usr by itself, and distributions want no run path there.
  if(NOT CMAKE_INSTALL_PREFIX MATCHES "^/usr/?$")
    file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET bloomkit_command APPEND PROPERTY
                 INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_library}")
  endif()
  install(TARGETS bloomkit_command RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT tools)
  install(FILES bloomkit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT tools)
  install(FILES completions/bloomkit COMPONENT tools
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES completions/_bloomkit COMPONENT tools
          DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()
