device_sources = files('device.c', 'palette.c', 'software_devices.c')
conformance_sources = files('game.c', 'main.c', 'test_conformance.c', 'test_formats.c', 'test_helpers.c', 'test_sprites.c')
device_deps = [test_support_dep, atlasgate_dep, dl_dep]
device_args = []
if d3d11_backend_dep.found()
  subdir('d3d11')
endif
if vulkan_renderer_dep.found()
  device_sources += files('vulkan_device.c')
  conformance_sources += files('test_vulkan.c')
  device_deps += vulkan_renderer_dep
  device_args += '-DWITH_VULKAN'
endif
if gl_renderer_dep.found() and egl_headers.found()
  device_sources += files('../../src/cli/gpu/egl_context.c', '../../src/cli/common/failure.c', '../../src/cli/common/system_posix.c')
  device_sources += files('gl_device.c', 'gl_spy.c')
  conformance_sources += files('test_gl.c')
  device_deps += [gl_renderer_dep, egl_headers]
  device_args += '-DWITH_GL'
endif
if sdl_gpu_renderer_dep.found()
  device_sources += files('sdl_gpu_device.c')
  conformance_sources += files('test_sdl_gpu.c')
  device_deps += sdl_gpu_renderer_dep
  device_args += '-DWITH_SDL_GPU'
endif
device_includes = [internal_includes, renderer_includes]
devices_dep = declare_dependency(
  link_with: static_library(
    'devices',
    device_sources,
    c_args: device_args,
    include_directories: device_includes,
    dependencies: device_deps,
  ),
  include_directories: device_includes,
  dependencies: device_deps,
)

conformance = executable('conformance', conformance_sources, dependencies: [testing_dep, devices_dep])
# A device that could not be built is still listed: it is skipped, or fails if a GPU is required.
device_names = ['cpu', 'mock']
if on_windows and get_option('d3d11').allowed()
  device_names += 'd3d11'
endif
if get_option('vulkan').allowed()
  device_names += 'vulkan'
endif
if get_option('gl').allowed()
  device_names += ['gl', 'gles', 'gl33', 'gles30', 'gles31']
endif
if get_option('sdl_gpu').allowed()
  device_names += 'sdl_gpu'
endif
# The other tests have one thread, and would only be slow.
pattern = seeks_races ? '*threads*' : '*'
foreach name : device_names
  test(
    'conformance-' + name,
    conformance,
    args: [name, pattern],
    env: ['LP_NUM_THREADS=0'], # Mesa's rasterizer threads trip ThreadSanitizer
    suite: 'gpu',
    timeout: 120,
  )
endforeach

if is_variable('atlasgate_program') and not sanitized
  foreach name : ['vulkan', 'gl', 'sdl-gpu']
    if program_args.contains('-DWITH_' + name.underscorify().to_upper())
      test('replay-' + name, find_program('replay.sh'), args: [atlasgate_program, name], suite: 'gpu')
    endif
  endforeach
endif

# It stands in for the atlas's side of the seam, so its own two functions override the library's.
batches = executable(
  'test_batches',
  'test_batches.c',
  gpu_helper_sources,
  include_directories: internal_includes,
  dependencies: [testing_dep, atlasgate_dep],
)
test('batches', batches, suite: 'gpu')

if wanted['benchmarks'].allowed()
  executable('time_moves', 'time_moves.c', dependencies: devices_dep)
endif
