host_sources = files('game.c', 'host.c', 'palette.c', 'software_hosts.c')
host_deps = [atlasgate_dep, test_support_dep, cmocka_dep, math_dep, threads_dep]
host_deps += cc.find_library('dl', required: false)
host_args = []
if vulkan_renderer_dep.found()
  host_sources += files('test_vulkan.c', 'vulkan_host.c')
  host_deps += vulkan_renderer_dep
  host_args += '-DWITH_VULKAN'
endif
if gl_renderer_dep.found() and egl_headers.found()
  host_sources += files('../../src/cli/gpu/egl_context.c', '../../src/cli/common/failure.c')
  host_sources += files('gl_host.c', 'test_gl.c')
  host_deps += [gl_renderer_dep, egl_headers]
  host_args += '-DWITH_GL'
endif
host_includes = [internal_includes, renderer_includes]
hosts_dep = declare_dependency(
  link_with: static_library(
    'hosts',
    host_sources,
    c_args: host_args,
    include_directories: host_includes,
    dependencies: host_deps,
  ),
  include_directories: host_includes,
  dependencies: host_deps,
)

conformance = executable(
  'conformance',
  files('main.c', 'test_conformance.c', 'test_formats.c', 'test_helpers.c'),
  dependencies: hosts_dep,
)
# A host that could not be built is still listed: it is skipped, or fails if a GPU is required.
host_names = ['cpu', 'mock']
if get_option('vulkan').allowed()
  host_names += 'vulkan'
endif
if get_option('gl').allowed()
  host_names += ['gl', 'gles']
endif
# The other tests have one thread, and would only be slow.
pattern = get_option('b_sanitize').contains('thread') ? '*threads*' : '*'
foreach name : host_names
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
  foreach name : ['vulkan', 'gl']
    if program_args.contains('-DWITH_' + name.to_upper())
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
  dependencies: [atlasgate_dep, test_support_dep, cmocka_dep],
)
test('batches', batches, suite: 'gpu')

if wanted['benchmarks'].allowed()
  executable('time_moves', 'time_moves.c', dependencies: hosts_dep)
endif
