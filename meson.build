project(
  'atlasgate',
  'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
sanitized = get_option('b_sanitize') != 'none'
seeks_races = get_option('b_sanitize').contains('thread')

sync = get_option('sync')
if sync == 'auto'
  sync = host_machine.system() == 'linux' and not get_option('single_file') ? 'liburcu' : 'portable'
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  sync == 'liburcu' ? ['-DAG_LIBURCU', '-fno-plt'] : [], # each read section makes two calls into it
  '-DAG_ASSERTIONS=@0@'.format(get_option('assertions').to_int()),
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wvla',
    '-Wformat=2',
    '-Wundef',
  ),
  language: 'c',
)
if seeks_races
  # gcc inlines small copies, where ThreadSanitizer cannot see them race.
  add_project_arguments('-fno-builtin', language: 'c')
endif
if get_option('single_file')
  # Some tests have their own copy of a few of the core's functions, or stand in for them.
  add_project_link_arguments('-Wl,--allow-multiple-definition', language: 'c')
endif

public_includes = include_directories('include')
internal_includes = include_directories('include', 'src')

on_windows = host_machine.system() == 'windows'
on_web = host_machine.system() == 'emscripten'
# Emscripten has threads only if the compiler is given -pthread, which is for the user to choose.
threads_dep = on_web ? declare_dependency() : dependency('threads')
math_dep = cc.find_library('m', required: false)

# A project that takes atlasgate as a subproject gets only the libraries, unless it asks for more.
wanted = {}
foreach part : ['program', 'tests', 'benchmarks', 'examples']
  wanted += {part: get_option(part).disable_auto_if(meson.is_subproject())}
endforeach
cmocka_dep = dependency('cmocka', required: wanted['tests'])

subdir('src')
if cmocka_dep.found() or wanted['examples'].allowed()
  # The GPU tests draw with the examples' renderers.
  subdir('docs/examples/gpu/renderers')
endif
if cmocka_dep.found() or wanted['benchmarks'].allowed()
  subdir('tests/support')
endif
if cmocka_dep.found()
  subdir('tests')
  subdir('stress')
endif
if wanted['benchmarks'].allowed()
  subdir('bench')
endif
if wanted['examples'].allowed()
  subdir('docs/examples')
endif

summary(
  {
    'synchronization': sync,
    'jemalloc companion': jemalloc_companion_dep.found(),
    'Vulkan back end': vulkan_backend_dep.found(),
    'OpenGL back end': gl_backend_dep.found(),
    'Direct3D 11 back end': d3d11_backend_dep.found(),
    'SDL_GPU back end': sdl_gpu_backend_dep.found(),
    'tests': cmocka_dep.found(),
  },
  bool_yn: true,
)
