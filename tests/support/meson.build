# Included as "support/NAME.h". It needs no cmocka, and takes the core from its user: a program
# that has a host adds internal_dep, and any other may add atlasgate_dep instead.
support_includes = [include_directories('..'), internal_includes]
test_support_dep = declare_dependency(
  link_with: static_library(
    'test_support',
    '../../src/platform/memory.c', # which the shared core hides
    'counting_allocator.c',
    'feature_table.c',
    'forgery.c',
    'gate_host.c',
    'host.c',
    'host_changes.c',
    'host_frames.c',
    'image.c',
    'mock_gpu.c',
    'mock_hazards.c',
    'mock_textures.c',
    'page_view.c',
    'parked_reader.c',
    'require.c',
    'sampler.c',
    'scene.c',
    'snapshots.c',
    include_directories: support_includes,
    implicit_include_directories: false,
    dependencies: core_deps,
  ),
  include_directories: support_includes,
  dependencies: [threads_dep, math_dep],
)

if cmocka_dep.found()
  # The same with cmocka, TEST() and a main().
  # The last two only vary how the same code is compiled, so short runs serve.
  slow_build = (
    seeks_races
    or meson.is_cross_build()
    or get_option('single_file')
    or core_args.length() > 0
  )
  has_threads = not on_web or cc.get_define('__EMSCRIPTEN_PTHREADS__') != ''
  testing_dep = declare_dependency(
    link_with: static_library(
      'test_runner',
      'main.c',
      'runner.c',
      has_threads ? [] : 'no_threads.c',
      implicit_include_directories: false,
      dependencies: [test_support_dep, cmocka_dep],
    ),
    link_args: has_threads ? [] : '-Wl,--wrap=pthread_create',
    compile_args: slow_build ? '-DSLOWDOWN=11' : [],
    dependencies: [test_support_dep, cmocka_dep],
  )
endif
