# A project outside the checkout that finds the installed package. See scripts/check-install.
cmake_minimum_required(VERSION 3.13)
project(consumer C)

find_package(atlasgate 1.0 REQUIRED COMPONENTS ${COMPANIONS})

add_executable(shared simplest.c)
target_link_libraries(shared PRIVATE atlasgate::atlasgate)

add_executable(static simplest.c)
target_link_libraries(static PRIVATE atlasgate::static)

foreach(name ${COMPANIONS})
  add_executable(uses_${name} uses_${name}.c)
  target_link_libraries(uses_${name} PRIVATE atlasgate::${name})
endforeach()
