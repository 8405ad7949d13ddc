# For projects that take atlasgate by add_subdirectory() or FetchContent. It builds the libraries
# with the portable synchronization; the program, the tests and installing are meson's.
cmake_minimum_required(VERSION 3.13)
project(atlasgate C)

file(STRINGS src/sources.txt lines REGEX "^[^#]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/sources.txt)
foreach(line ${lines})
  string(REGEX MATCH "^([^ ]+) +([^ ]+)" words "${line}")
  list(APPEND atlasgate_groups ${CMAKE_MATCH_1})
  list(APPEND atlasgate_sources_${CMAKE_MATCH_1} src/${CMAKE_MATCH_2})
endforeach()
list(REMOVE_DUPLICATES atlasgate_groups)
list(REMOVE_ITEM atlasgate_groups helpers core liburcu portable gpu)

# Static, or shared with BUILD_SHARED_LIBS. Each is built only if something links it.
function(atlasgate_library target alias)
  add_library(${target} EXCLUDE_FROM_ALL ${atlasgate_sources_helpers} ${ARGN})
  add_library(atlasgate::${alias} ALIAS ${target})
  target_include_directories(${target} PUBLIC include PRIVATE src)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:MSVC>:/experimental:c11atomics>)
  if(MINGW AND BUILD_SHARED_LIBS) # or a DLL would need MinGW's own libgcc_s_seh-1.dll
    target_link_options(${target} PRIVATE -static-libgcc)
  endif()
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11
    C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden
    DEFINE_SYMBOL AG_BUILDING_DLL
    POSITION_INDEPENDENT_CODE ON)
endfunction()

atlasgate_library(atlasgate atlasgate ${atlasgate_sources_core} ${atlasgate_sources_portable})
if(NOT WIN32 AND NOT EMSCRIPTEN)
  find_package(Threads REQUIRED)
  target_link_libraries(atlasgate PRIVATE Threads::Threads m)
  if(BUILD_SHARED_LIBS AND NOT APPLE)
    # Each thread that has read has a destructor in the core, so it must never be unloaded.
    target_link_options(atlasgate PRIVATE LINKER:-z,nodelete)
  endif()
endif()

# A back end needs only its API's headers, which the project adds if the compiler does not have them.
foreach(name ${atlasgate_groups})
  atlasgate_library(atlasgate-${name} ${name} ${atlasgate_sources_gpu} ${atlasgate_sources_${name}})
  target_link_libraries(atlasgate-${name} PUBLIC atlasgate)
endforeach()
