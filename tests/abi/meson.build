foreach name : ['version', 'growable']
  program = executable(
    'test_' + name,
    'test_' + name + '.c',
    c_args: '-DPACKAGE_VERSION="@0@"'.format(meson.project_version()),
    dependencies: [atlasgate_dep, cmocka_dep],
  )
  test(name, program, suite: 'abi')
endforeach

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
