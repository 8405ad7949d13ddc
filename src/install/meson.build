# How other projects find the libraries: headers, pkg-config, CMake, and meson's dependency().
pkgconfig = import('pkgconfig')

header_folder = meson.project_source_root() / 'include' / 'atlasgate'
foreach name : ['atlasgate', 'atlas', 'backend', 'base', 'cpu', 'gate', 'snapshot', 'threads']
  install_headers(header_folder / name + '.h', subdir: 'atlasgate')
endforeach

# Named as flags, not as Requires.private, which would put the dependencies' Cflags (ck's define
# the processor) on every user's command line.
static_link_flags = ['-lurcu-bp', '-lurcu-common', '-lck', '-lm', '-pthread']
pkgconfig.generate(
  name: 'atlasgate',
  description: 'A texture atlas that defragments itself while it is drawn from',
  libraries: ['-L${libdir}', '-latlasgate'],
  libraries_private: static_link_flags,
)
if get_option('default_library') == 'static'
  meson.override_dependency(
    'atlasgate',
    declare_dependency(link_with: core.get_static_lib(), include_directories: public_includes),
  )
else
  meson.override_dependency('atlasgate', atlasgate_dep)
endif

companions = {
  'jemalloc': [jemalloc_companion_dep, 'Allocator hooks on a private jemalloc arena', ['-ljemalloc']],
  'vulkan': [vulkan_backend_dep, 'The Vulkan back end', []],
  'gl': [gl_backend_dep, 'The OpenGL back end', ['-pthread']],
}
built_companions = []
foreach name, companion : companions
  if companion[0].found()
    built_companions += name
    install_headers(header_folder / name + '.h', subdir: 'atlasgate')
    pkgconfig.generate(
      name: 'atlasgate-' + name,
      description: companion[1] + ', for atlasgate',
      requires: 'atlasgate = ' + meson.project_version(),
      libraries: ['-L${libdir}', '-latlasgate-' + name],
      libraries_private: companion[2],
    )
    meson.override_dependency(
      'atlasgate-' + name,
      declare_dependency(dependencies: [companion[0], atlasgate_dep]),
    )
  endif
endforeach

# Written from templates because meson's cmake module needs CMake at build time.
cmake_folder = get_option('libdir') / 'cmake' / 'atlasgate'
cmake_values = {
  'VERSION': meson.project_version(),
  'MAJOR': meson.project_version().split('.')[0],
  'POINTER_BYTES': cc.sizeof('void *'),
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'STATIC_LINK_FLAGS': ';'.join(static_link_flags),
  'COMPANIONS': ' '.join(built_companions),
}
foreach name : ['atlasgate-config.cmake', 'atlasgate-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: cmake_values,
    format: 'cmake@',
    install_dir: cmake_folder,
  )
endforeach
