test(
  'layout',
  executable(
    'test_layout',
    files('host.c', 'main.c', 'test_placing.c', 'test_planning.c', 'test_random.c', 'test_space.c'),
    dependencies: [internal_dep, cmocka_dep],
  ),
  suite: 'layout',
  timeout: 120,
)
