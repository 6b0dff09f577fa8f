include(CheckCXXCompilerFlag)
include(CheckCXXSourceCompiles)
include(CheckCXXSymbolExists)

# Only its header is used, so the host's copy serves a cross build whose own root has none.
find_file(XXHASH_HEADER xxhash.h)
find_file(XXHASH_HEADER xxhash.h NO_CMAKE_FIND_ROOT_PATH HINTS /usr/include)
if(NOT XXHASH_HEADER)
  message(FATAL_ERROR "xxhash.h was not found: install xxHash 0.8 (libxxhash-dev on Debian), "
                      "or set XXHASH_HEADER to it")
endif()
# Alone in a folder, so that the host's other headers stay out of such a build.
set(XXHASH_INCLUDE_DIR ${PROJECT_BINARY_DIR}/xxhash CACHE INTERNAL "")
configure_file(${XXHASH_HEADER} ${XXHASH_INCLUDE_DIR}/xxhash.h COPYONLY)

find_package(Threads REQUIRED)

if(WIN32)
  set(other_system posix)
  set(system_libraries advapi32)
else()
  set(other_system windows)
  set(system_libraries m ${CMAKE_THREAD_LIBS_INIT})
endif()

# Some 32-bit CPUs (armel, mipsel, powerpc) do 64-bit atomic operations through a library.
check_cxx_source_compiles([[
  #include <atomic>
  std::atomic<unsigned long long> word;
  int main() { return word.fetch_or(1) == word.load(); }]] BLOOMKIT_HAS_INLINE_ATOMICS)
if(NOT BLOOMKIT_HAS_INLINE_ATOMICS)
  list(APPEND system_libraries atomic)
endif()

# A hardened build reports failed assertions through libstdc++, which a C program does not link.
check_cxx_symbol_exists(_GLIBCXX_ASSERTIONS cstddef BLOOMKIT_HAS_GLIBCXX_ASSERTIONS)
set(static_libraries ${system_libraries})
if(BLOOMKIT_HAS_GLIBCXX_ASSERTIONS)
  list(APPEND static_libraries stdc++)
endif()

file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
     bare/*.cpp bitmap/*.cpp calls/*.cpp filter/*.cpp format/*.cpp hash/*.cpp kernels/*.cpp
     key_types/*.cpp kinds/*.cpp platform/*.cpp store/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "_${other_system}[.]cpp$")

# No exceptions or type information, so no C++ runtime. No fused multiply-adds, so that sizing
# rounds alike on every CPU.
if(MSVC)
  set(compile_options /GR-)
else()
  set(compile_options -fno-exceptions -fno-rtti -ffp-contract=off)
endif()

# GCC's -O3 copies and peels every loop, for a quarter more code that seldom gains. The
# loops that gain from unrolling ask for it, and the vectoriser still runs.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND compile_options $<$<CONFIG:Release>:-O2> -ftree-vectorize --param=vect-epilogues-nomask=0)
endif()

# A large frame touches each of its pages, so that a stack that is too small faults at its guard
# page and is not overrun. Compilers for Windows always do so.
if(NOT WIN32)
  check_cxx_compiler_flag("-Werror -fstack-clash-protection" BLOOMKIT_HAS_STACK_CLASH_PROTECTION)
endif()
if(BLOOMKIT_HAS_STACK_CLASH_PROTECTION)
  # On 64-bit Arm, GCC would count on a guard of 64 KiB, and coroutines often have 4.
  list(APPEND compile_options -fstack-clash-protection
       $<$<CXX_COMPILER_ID:GNU>:--param=stack-clash-protection-guard-size=12>)
endif()

if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC spills AVX registers with aligned moves to a stack that it cannot align (GCC bug 54412).
  list(APPEND compile_options -Wa,-muse-unaligned-vector-move)
endif()

function(bloomkit_configure target)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
  target_compile_definitions(${target} PRIVATE
    BLOOM_BUILDING BLOOMKIT_VERSION="${PROJECT_VERSION}" _FILE_OFFSET_BITS=64 NOMINMAX)
  target_compile_options(${target} PRIVATE ${compile_options})
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Only the entry points differ between the two libraries, by how they are exported.
add_library(bloomkit_core OBJECT ${core_sources})
add_library(bloomkit SHARED ${api_sources} $<TARGET_OBJECTS:bloomkit_core>)
add_library(bloomkit_static STATIC ${api_sources} $<TARGET_OBJECTS:bloomkit_core>)

# BUILD_SHARED_LIBS chooses which of them is installed. The other is then built only on demand.
set(installed_libraries bloomkit bloomkit_static)
if(DEFINED BUILD_SHARED_LIBS)
  if(BUILD_SHARED_LIBS)
    list(POP_BACK installed_libraries other_library)
  else()
    list(POP_FRONT installed_libraries other_library)
  endif()
  if(NOT (PROJECT_IS_TOP_LEVEL AND BUILD_TESTING))
    set_target_properties(${other_library} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endif()
list(GET installed_libraries 0 default_library)
add_library(bloomkit::bloomkit ALIAS ${default_library})
add_library(bloomkit::static ALIAS bloomkit_static)

foreach(target bloomkit_core bloomkit bloomkit_static)
  bloomkit_configure(${target})
endforeach()

target_link_libraries(bloomkit PRIVATE ${system_libraries})
target_link_libraries(bloomkit_static PRIVATE ${static_libraries})
target_compile_definitions(bloomkit_static PUBLIC BLOOM_STATIC)

set_target_properties(bloomkit PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(bloomkit_static PROPERTIES EXPORT_NAME static)
# Listed twice, the entry points would be linted twice.
set_target_properties(bloomkit_static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
if(NOT MSVC) # where the import library has this name
  set_target_properties(bloomkit_static PROPERTIES OUTPUT_NAME bloomkit)
endif()

if(NOT WIN32 AND NOT APPLE)
  # libc and libm alone; a hardened build can still pull libstdc++ in.
  target_link_options(bloomkit PRIVATE -Wl,--as-needed -static-libgcc)
  # Binding a symbol on first use would save every vector register on the caller's stack.
  target_link_options(bloomkit PRIVATE -Wl,-z,now)
  set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/bloomkit.map)
  target_link_options(bloomkit PRIVATE "-Wl,--version-script,${version_script}")
  set_target_properties(bloomkit PROPERTIES LINK_DEPENDS ${version_script})
elseif(MINGW)
  # bloomkit.dll, which needs none of MinGW's own DLLs.
  set_target_properties(bloomkit PROPERTIES PREFIX "")
  target_link_options(bloomkit PRIVATE -static)
endif()

if(BLOOMKIT_COMMAND)
  add_subdirectory(cli)
endif()
if(BLOOMKIT_VALKEY)
  add_subdirectory(valkey)
endif()

# Much of a file's compile time goes on its headers, so these builds compile a folder as one unit.
# Kernels stay apart, as each sets its own instruction set. The fuzzers tell files apart by name.
if(BLOOMKIT_SANITIZED AND NOT BLOOMKIT_FUZZ)
  foreach(folder api bare bitmap filter format hash key_types kinds platform store)
    file(GLOB_RECURSE sources ${folder}/*.cpp)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  foreach(target bloomkit_core bloomkit bloomkit_static)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    target_compile_options(${target} PRIVATE -Wno-shadow) # one file's names can shadow another's
  endforeach()
endif()

file(GLOB_RECURSE avx512_sources CONFIGURE_DEPENDS *avx512.cpp)

# From Clang 18, 512-bit vectors are a feature of their own, which Zig turns off. It brings no
# instructions with it, so the file's other code still runs on any CPU.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  check_cxx_compiler_flag("-Werror -mevex512" BLOOMKIT_HAS_EVEX512)
endif()
if(BLOOMKIT_HAS_EVEX512)
  set_property(SOURCE ${avx512_sources} APPEND PROPERTY COMPILE_OPTIONS -mevex512)
endif()

# GCC 12 warns of uninitialised values inside its own AVX-512 intrinsics (GCC bug 105593).
set_property(SOURCE ${avx512_sources} APPEND PROPERTY COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")

# GCC copies a digest's two words as one vector, through the stack. That load must wait for both
# stores, which made single calls four times slower.
file(GLOB digest_passers api/single_keys.cpp api/key_batches.cpp calls/*.cpp calls/*/*.cpp
     key_types/*.cpp kinds/operations.cpp kinds/*/*.cpp)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set_property(SOURCE ${digest_passers} APPEND PROPERTY COMPILE_OPTIONS -fno-tree-slp-vectorize)
endif()

# A routine of a few nanoseconds is fetched sooner if it starts a cache line.
if(NOT MSVC)
  file(GLOB short_routines api/single_keys.cpp calls/insert_queue.cpp calls/*/*.cpp)
  set_property(SOURCE ${short_routines} APPEND PROPERTY COMPILE_OPTIONS -falign-functions=64)
endif()

# The few files whose loops do gain from -O3, and those that only set things up, which can be small.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  file(GLOB setting_up api/bloom_filter.cpp api/shared.cpp format/live.cpp format/thrift.cpp
       kinds/growing/set_contents.cpp platform/*_posix.cpp)
  set_property(SOURCE ${setting_up} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
  set_property(SOURCE hash/keys.cpp kernels/cuckoo/portable.cpp kinds/static/segment.cpp
               kinds/static/sort.cpp APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
endif()
