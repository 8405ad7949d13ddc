png_dep = dependency('libpng', required: get_option('program'))
if not png_dep.found()
  subdir_done()
endif

program_sources = files('backend.c', 'backend_cpu.c', 'failure.c')
program_deps = [atlasgate_dep, png_dep, threads_dep, math_dep]
program_args = []
