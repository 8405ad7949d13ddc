foreach name : ['drafts', 'growth', 'lookups']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    dependencies: [internal_dep, test_support_dep, cmocka_dep],
  )
  test(name, program, suite: 'mapping')
endforeach
