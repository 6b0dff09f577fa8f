file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(bloomkit_valkey MODULE ${sources})
set_target_properties(bloomkit_valkey PROPERTIES
  PREFIX "" OUTPUT_NAME bloomkit-valkey CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(bloomkit_valkey PRIVATE -fno-exceptions -fno-rtti)

# The library is linked in and hidden, so that its allocator is this module's alone.
target_link_libraries(bloomkit_valkey PRIVATE bloomkit::static)
target_link_options(bloomkit_valkey PRIVATE
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -Wl,--as-needed)

if(BLOOMKIT_INSTALL)
  # Valkey and Redis load only a module that is executable.
  install(PROGRAMS $<TARGET_FILE:bloomkit_valkey>
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/bloomkit COMPONENT valkey)
endif()
