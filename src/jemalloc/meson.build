jemalloc_companion_dep = dependency('', required: false)

jemalloc_dep = dependency('jemalloc', required: get_option('jemalloc'))
if jemalloc_dep.found()
  jemalloc_companion = both_libraries(
    'atlasgate-jemalloc',
    'arena.c',
    include_directories: public_includes,
    dependencies: jemalloc_dep,
    kwargs: public_library,
  )
  # Without jemalloc_dep: on a program's own link line it would replace the program's malloc.
  jemalloc_companion_dep = declare_dependency(
    link_with: jemalloc_companion.get_shared_lib(),
    include_directories: public_includes,
  )
endif
