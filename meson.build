project(
  'atlasgate',
  'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
sanitized = get_option('b_sanitize') != 'none'

add_project_arguments(
  '-D_GNU_SOURCE',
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
if get_option('b_sanitize').contains('thread')
  # gcc inlines small copies, where ThreadSanitizer cannot see them race.
  add_project_arguments('-fno-builtin', language: 'c')
endif

public_includes = include_directories('include')
internal_includes = include_directories('include', 'src')

threads_dep = dependency('threads')
math_dep = cc.find_library('m', required: false)

subdir('src')
if get_option('tests')
  subdir('tests')
  subdir('stress')
endif
if get_option('benchmarks')
  subdir('bench')
endif
subdir('docs/examples')
