# How other projects find the libraries: headers, pkg-config, CMake, and meson's dependency().
pkgconfig = import('pkgconfig')

header_folder = meson.project_source_root() / 'include' / 'atlasgate'
foreach name : ['atlasgate', 'atlas', 'backend', 'base', 'cpu', 'gate', 'snapshot', 'threads']
  install_headers(header_folder / name + '.h', subdir: 'atlasgate')
endforeach

# Named as flags, not as Requires.private, which would put the dependencies' Cflags (ck's define
# the processor) on every user's command line.
static_link_flags = sync == 'liburcu' ? ['-lurcu-bp', '-lurcu-common', '-lck'] : []
static_link_flags += on_windows or on_web ? [] : ['-lm', '-pthread']
pkgconfig.generate(
  name: 'atlasgate',
  description: 'A texture atlas that defragments itself while it is drawn from',
  libraries: ['-L${libdir}', '-latlasgate'],
  libraries_private: static_link_flags,
)

link_statically = get_option('default_library') == 'static'
static_core_dep = declare_dependency(
  link_with: static_core,
  include_directories: public_includes,
)
meson.override_dependency('atlasgate', link_statically ? static_core_dep : atlasgate_dep)

companions = {}
if jemalloc_companion_dep.found()
  companions += {'jemalloc': [jemalloc_companion, jemalloc_companion_dep, ['-ljemalloc']]}
endif
if sdl_gpu_backend_dep.found()
  companions += {'sdl_gpu': [sdl_gpu_backend, sdl_gpu_backend_dep, []]}
endif
if vulkan_backend_dep.found()
  companions += {'vulkan': [vulkan_backend, vulkan_backend_dep, []]}
endif
if gl_backend_dep.found()
  companions += {'gl': [gl_backend, gl_backend_dep, []]}
endif
if d3d11_backend_dep.found()
  companions += {'d3d11': [d3d11_static, d3d11_backend_dep, []]}
endif

foreach name, companion : companions
  install_headers(header_folder / name + '.h', subdir: 'atlasgate')
  pkgconfig.generate(
    name: 'atlasgate-' + name,
    description: 'The ' + name + ' companion of atlasgate',
    requires: 'atlasgate = ' + meson.project_version(),
    libraries: ['-L${libdir}', '-latlasgate-' + name],
    libraries_private: companion[2],
  )
  if link_statically
    # An archive of its own, since meson would link the installed one with the shared core.
    built = name == 'd3d11' ? companion[0] : companion[0].get_shared_lib()
    objects = built.extract_all_objects(recursive: true)
    companion_dep = declare_dependency(
      link_with: static_library(name, objects: objects),
      link_args: companion[2],
      dependencies: [companion[1].partial_dependency(compile_args: true), static_core_dep],
    )
  else
    companion_dep = declare_dependency(dependencies: [companion[1], atlasgate_dep])
  endif
  meson.override_dependency('atlasgate-' + name, companion_dep)
endforeach

# Written from templates because meson's cmake module needs CMake at build time.
cmake_folder = get_option('libdir') / 'cmake' / 'atlasgate'
major = meson.project_version().split('.')[0]
shared_suffixes = {'windows': '-@0@.dll', 'darwin': '.@0@.dylib'}
cmake_values = {
  'VERSION': meson.project_version(),
  'MAJOR': major,
  'SHARED_SUFFIX': shared_suffixes.get(host_machine.system(), '.so.@0@').format(major),
  'SHAREDDIR': get_option('prefix') / get_option(on_windows ? 'bindir' : 'libdir'),
  'POINTER_BYTES': cc.sizeof('void *'),
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'STATIC_LINK_FLAGS': ';'.join(static_link_flags),
  'COMPANIONS': ' '.join(companions.keys()),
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
