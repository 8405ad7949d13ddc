png_dep = dependency('libpng', required: wanted['program'])
if not png_dep.found()
  subdir_done()
endif

program_sources = trace_reader_sources + files(
  'allocator.c',
  'artwork.c',
  'backend.c',
  'backend_cpu.c',
  'battle.c',
  'cast.c',
  'console.c',
  'demo_command.c',
  'failure.c',
  'html.c',
  'image.c',
  'image_folder.c',
  'latency.c',
  'options.c',
  'output.c',
  'paint.c',
  'pixel_check.c',
  'png_file.c',
  'renderers.c',
  'replay.c',
  'replay_command.c',
  'replay_ledger.c',
  'replay_pixels.c',
  'report.c',
  'report_layout.c',
  'sheet.c',
  'summary.c',
)
program_deps = [atlasgate_dep, png_dep, xxhash_headers, threads_dep, math_dep]
program_args = []

# These load the system's Vulkan or EGL library when they are asked for.
if vulkan_backend_dep.found()
  program_sources += files('backend_vulkan.c', 'vulkan_device.c')
  program_deps += [vulkan_backend_dep, cc.find_library('dl', required: false)]
  program_args += '-DWITH_VULKAN'
endif
if gl_backend_dep.found() and egl_headers.found()
  program_sources += files('backend_gl.c', 'egl_context.c')
  program_deps += [gl_backend_dep, egl_headers, cc.find_library('dl', required: false)]
  program_args += '-DWITH_GL'
endif

# Sanitizers cannot see into a jemalloc arena.
if jemalloc_companion_dep.found() and not sanitized
  program_deps += jemalloc_companion_dep
  program_args += '-DWITH_JEMALLOC'
endif

# All but main(), so that tests can call the parts.
program_parts_dep = declare_dependency(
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

atlasgate_program = executable('atlasgate', 'main.c', dependencies: program_parts_dep, install: true)
install_man('atlasgate.1')
