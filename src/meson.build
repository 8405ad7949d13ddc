core_deps = on_windows ? [] : [threads_dep, math_dep]
if sync == 'liburcu'
  core_deps += [dependency('liburcu-bp'), dependency('ck')]
endif

sources_of = {}
foreach line : import('fs').read('sources.txt').split('\n')
  words = line.split()
  if words.length() > 0 and not line.startswith('#')
    sources_of += {words[0]: sources_of.get(words[0], []) + files(words[1])}
  endif
endforeach
core_sources = sources_of['helpers'] + sources_of['core'] + sources_of[sync]
if get_option('single_file')
  core_sources = custom_target(
    output: ['atlasgate.c', 'atlasgate.h'],
    command: [find_program('../scripts/amalgamate'), '@OUTDIR@'],
    build_always_stale: true,
  )
endif
gpu_helper_sources = sources_of['helpers'] + sources_of['gpu']
# Only the program reads traces, so this stays out of the core.
trace_reader_sources = files(
  'base/heap.c',
  'platform/memory.c',
  'trace/reader.c',
  'trace/reader_ids.c',
  'trace/reader_lines.c',
)

# What the core and its companions have in common: pass it as `kwargs`.
version_script = meson.current_source_dir() / 'install' / 'symbols.map'
has_elf = host_machine.system() not in ['windows', 'darwin', 'emscripten']
# Each thread that has read has a destructor in the core, so it must never be unloaded.
elf_link_args = has_elf ? ['-Wl,-z,nodelete', '-Wl,--version-script=' + version_script] : []
# MinGW would have a DLL need its own libgcc_s_seh-1.dll.
mingw_link_args = on_windows and cc.get_id() == 'gcc' ? ['-static-libgcc'] : []
public_library = {
  'gnu_symbol_visibility': 'hidden',
  'c_args': on_windows ? ['-DAG_BUILDING_DLL'] : [],
  'link_args': elf_link_args + mingw_link_args,
  'link_depends': version_script,
  'version': meson.project_version(),
  'install': true,
}

core_args = cc.get_define('AG_STANDARD_C') == '' ? [] : ['-pedantic-errors']
core_library = public_library + {
  'c_args': public_library['c_args'] + core_args,
  'include_directories': internal_includes,
  'dependencies': core_deps,
}
if on_windows or on_web
  # The DLL's objects would have a program export their functions, and the web has no shared library.
  static_core = static_library(
    'atlasgate',
    core_sources,
    include_directories: internal_includes,
    dependencies: core_deps,
    install: true,
  )
  shared_core = on_web ? static_core : shared_library('atlasgate', core_sources, kwargs: core_library)
else
  core = both_libraries('atlasgate', core_sources, kwargs: core_library)
  static_core = core.get_static_lib()
  shared_core = core.get_shared_lib()
endif

# What a user of the shared library gets.
atlasgate_dep = declare_dependency(
  link_with: shared_core,
  include_directories: public_includes,
)
# For tests and benchmarks of the internals.
internal_dep = declare_dependency(
  link_with: static_core,
  include_directories: internal_includes,
  dependencies: core_deps,
)

subdir('jemalloc')
subdir('backend/d3d11')
subdir('backend/vulkan')
subdir('backend/gl')
subdir('backend/sdl_gpu')
subdir('install')

# The JSON writer of the program and the benchmarks.
json_user = wanted['benchmarks'].enabled() or wanted['program'].disabled() ? 'benchmarks' : 'program'
json_dep = dependency('jansson', version: '>=2.8', required: wanted[json_user])
if json_dep.found()
  json_dep = declare_dependency(
    link_with: static_library(
      'json_writer',
      'cli/common/json.c',
      include_directories: internal_includes,
      dependencies: json_dep,
      build_by_default: false,
    ),
    include_directories: internal_includes,
    dependencies: [json_dep, math_dep],
  )
endif
if wanted['program'].allowed() or cmocka_dep.found()
  subdir('cli')
endif
