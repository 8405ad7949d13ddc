png_dep = dependency('libpng', required: wanted['program'])
if not png_dep.found() or not json_dep.found()
  subdir_done()
endif

program_sources = trace_reader_sources + files(
  # The clock, which the core hides.
  '../platform/posix.c',
  '../platform/windows.c',
  'backend/backend.c',
  'backend/cpu.c',
  'backend/queued_cpu.c',
  'common/allocator.c',
  'common/console.c',
  'common/failure.c',
  'common/image.c',
  'common/options.c',
  'common/output.c',
  'common/pixel_check.c',
  'common/summary.c',
  'common/system_posix.c',
  'common/system_windows.c',
  'demo/actors.c',
  'demo/artwork.c',
  'demo/battle.c',
  'demo/command.c',
  'demo/image_folder.c',
  'demo/latency.c',
  'demo/page_picture.c',
  'demo/paint.c',
  'demo/png_file.c',
  'demo/renderers.c',
  'replay/command.c',
  'replay/html.c',
  'replay/observer.c',
  'replay/pixels.c',
  'replay/replay.c',
  'replay/report.c',
  'replay/report_layout.c',
)
program_deps = [atlasgate_dep, png_dep, json_dep, threads_dep, math_dep]
program_args = []

# These load the system's library when they are asked for.
if d3d11_backend_dep.found()
  program_sources += files('gpu/d3d11_backend.c')
  program_deps += d3d11_backend_dep
  program_args += '-DWITH_D3D11'
endif
if vulkan_backend_dep.found()
  program_sources += files('gpu/vulkan_backend.c', 'gpu/vulkan_device.c')
  program_deps += [vulkan_backend_dep, cc.find_library('dl', required: false)]
  program_args += '-DWITH_VULKAN'
endif
if gl_backend_dep.found() and egl_headers.found()
  program_sources += files('gpu/egl_context.c', 'gpu/gl_backend.c')
  program_deps += [gl_backend_dep, egl_headers, cc.find_library('dl', required: false)]
  program_args += '-DWITH_GL'
endif
program_rpath = ''
if sdl_gpu_backend_dep.found()
  program_sources += files('gpu/sdl_gpu_backend.c')
  program_deps += [sdl_gpu_backend_dep, cc.find_library('dl', required: false)]
  program_args += '-DWITH_SDL_GPU'
  program_rpath = sdl3_dep.get_variable(pkgconfig: 'libdir', default_value: '')
endif

# Sanitizers cannot see into a jemalloc arena.
if jemalloc_companion_dep.found() and not sanitized
  program_deps += jemalloc_companion_dep
  program_args += '-DWITH_JEMALLOC'
endif

manifest = []
if on_windows
  manifest = import('windows').compile_resources(
    'atlasgate.rc',
    depend_files: 'atlasgate.manifest',
    include_directories: include_directories('.'),
  )
endif

# All but main(), so that tests can call the parts.
program_parts_dep = declare_dependency(
  sources: manifest,
  link_with: static_library(
    'program_parts',
    program_sources,
    include_directories: internal_includes,
    dependencies: program_deps,
    c_args: program_args,
  ),
  include_directories: internal_includes,
  dependencies: program_deps,
)

atlasgate_program = executable(
  'atlasgate',
  'main.c',
  dependencies: program_parts_dep,
  build_rpath: program_rpath,
  install: true,
)
install_man('atlasgate.1')
