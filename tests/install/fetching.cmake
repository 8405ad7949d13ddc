# The CMakeLists.txt of a project that builds atlasgate from source. See scripts/check-install.
cmake_minimum_required(VERSION 3.14)
project(consumer C)

include(FetchContent)
FetchContent_Declare(atlasgate GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(atlasgate)

add_executable(simplest simplest.c)
target_link_libraries(simplest PRIVATE atlasgate::atlasgate)

foreach(name gl sdl_gpu vulkan)
  add_executable(uses_${name} uses_${name}.c)
  target_link_libraries(uses_${name} PRIVATE atlasgate::${name})
endforeach()
