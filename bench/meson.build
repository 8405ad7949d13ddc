if not json_dep.found()
  message('No Jansson (libjansson-dev), so the benchmarks are not built')
  subdir_done()
endif

subdir('layout')
subdir('speed')
