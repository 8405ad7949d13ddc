test(
  'layout',
  executable(
    'test_layout',
    files('host.c', 'main.c', 'test_random.c'),
    dependencies: [internal_dep, cmocka_dep],
  ),
  suite: 'layout',
  timeout: 120,
)
