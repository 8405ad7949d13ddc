topics = [
  'checkers',
  'drafts',
  'handles',
  'hash',
  'harness',
  'key_races',
  'key_table',
  'lookups',
  'mips',
  'platform',
  'sections',
  'table_growth',
  'tags',
  'thread_set',
  'uploads',
  'uses',
  'waking',
]
# These have one thread, so ThreadSanitizer would only slow them down.
if not seeks_races
  topics += ['key_costs', 'regions']
endif

sources = ['cache_fixture.c', 'written_region.c']
foreach topic : topics
  sources += 'test_@0@.c'.format(topic)
endforeach
program = executable('test_unit', sources, dependencies: [testing_dep, internal_dep])
foreach topic : topics
  test(topic, program, args: topic, suite: 'unit', timeout: 300)
endforeach

# The same tests again, on the fallbacks for a compiler that has no extensions.
program = executable(
  'test_standard_c',
  'test_platform.c',
  c_args: '-DAG_STANDARD_C',
  dependencies: [testing_dep, internal_dep],
)
test('standard_c', program, suite: 'unit')

# Apart, since it defines the atlas's side of the seam.
program = executable('test_mock_gpu', 'test_mock_gpu.c', dependencies: [testing_dep, internal_dep])
test('mock_gpu', program, suite: 'unit')

# Apart, since it must be linked as a host links it.
if jemalloc_companion_dep.found() and not sanitized
  program = executable(
    'test_jemalloc',
    'test_jemalloc.c',
    dependencies: [testing_dep, atlasgate_dep, jemalloc_companion_dep, dl_dep],
  )
  test('jemalloc', program, suite: 'unit', timeout: 120)
endif
