jemalloc_companion_dep = dependency('', required: false)

jemalloc_dep = dependency('jemalloc', required: get_option('jemalloc'))
if jemalloc_dep.found()
  # jemalloc also defines operator new. Unless the C++ library comes before it, a C program's GPU
  # driver gets jemalloc's new with the C library's free(), and LLVM mixes the two.
  cxx_library = '-Wl,--push-state,--no-as-needed,-l:libstdc++.so.6,--pop-state'
  cxx_first = declare_dependency(link_args: cc.get_supported_link_arguments(cxx_library))
  jemalloc_companion = both_libraries(
    'atlasgate-jemalloc',
    'arena.c',
    include_directories: public_includes,
    dependencies: [cxx_first, jemalloc_dep],
    kwargs: public_library,
  )
  # Without jemalloc_dep: on a program's own link line it would replace the program's malloc.
  jemalloc_companion_dep = declare_dependency(
    link_with: jemalloc_companion.get_shared_lib(),
    include_directories: public_includes,
  )
endif
