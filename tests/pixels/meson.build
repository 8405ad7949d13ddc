pixel_tests = {
  'pixels': [
    ['rig.c', 'test_checkers.c', 'test_mips.c', 'test_regions.c', 'test_uploads.c'],
    [internal_dep, test_support_dep],
  ],
  # Apart, since it defines the atlas's side of the seam.
  'mock': [['test_mock.c'], [internal_dep, test_support_dep]],
}
if jemalloc_companion_dep.found() and not sanitized
  dl_dep = cc.find_library('dl', required: false)
  pixel_tests += {
    'jemalloc': [['test_jemalloc.c'], [atlasgate_dep, jemalloc_companion_dep, test_support_dep, dl_dep]],
  }
endif

foreach name, parts : pixel_tests
  program = executable('test_' + name, parts[0], dependencies: [parts[1], cmocka_dep])
  test(name, program, suite: 'pixels', timeout: 120)
endforeach
