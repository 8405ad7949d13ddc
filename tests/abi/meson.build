foreach name : ['version', 'growable']
  program = executable(
    'test_' + name,
    'test_' + name + '.c',
    c_args: '-DPACKAGE_VERSION="@0@"'.format(meson.project_version()),
    dependencies: [testing_dep, atlasgate_dep],
  )
  test(name, program, suite: 'abi')
endforeach

if not on_web
  test(
    'loading',
    executable(
      'test_loading',
      'test_loading.c',
      include_directories: public_includes,
      dependencies: [cmocka_dep, threads_dep, dl_dep],
    ),
    args: shared_core,
    # LeakSanitizer can misjudge the thread-local storage of a loaded library, and crash scanning it.
    env: {'ASAN_OPTIONS': 'intercept_tls_get_addr=0'},
    suite: 'abi',
  )
endif

# Compiling it is the check.
if cc.sizeof('void *') == 8
  pinned_args = []
  pinned_deps = [atlasgate_dep]
  foreach name, companion : companions
    pinned_args += '-DHAVE_' + name.to_upper()
    pinned_deps += companion[1]
  endforeach
  static_library('pinned', 'pinned.c', c_args: pinned_args, dependencies: pinned_deps)
endif
