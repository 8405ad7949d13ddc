test(
  'lookups',
  executable('test_lookups', 'test_lookups.c', dependencies: [internal_dep, cmocka_dep]),
  suite: 'mapping',
)
