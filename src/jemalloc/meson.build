jemalloc_companion_dep = dependency('', required: false)
