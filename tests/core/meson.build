core_tests = executable(
  'test_core',
  files(
    'duo.c',
    'main.c',
    'stage.c',
    'test_atlas.c',
    'test_ordering.c',
    'test_plans.c',
    'test_promises.c',
    'test_scenarios.c',
    'test_threads.c',
  ),
  dependencies: [atlasgate_dep, test_support_dep, cmocka_dep],
)
test('core', core_tests, suite: 'core', timeout: 120)
