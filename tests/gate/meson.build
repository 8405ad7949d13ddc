topics = [
  'grid',
  'invariants',
  'misuse',
  'plans',
  'promises',
  'replacing',
  'scenarios',
  'slices',
  'trimming',
]

sources = ['cells.c']
foreach topic : topics
  sources += 'test_@0@.c'.format(topic)
endforeach
program = executable('test_gate', sources, dependencies: [testing_dep, internal_dep])
foreach topic : topics
  test(topic, program, args: topic, suite: 'gate', timeout: 300)
endforeach
