topics = [
  'cached_uvs',
  'compaction',
  'conversions',
  'counted_keys',
  'cpu',
  'diagnosis',
  'edges',
  'failures',
  'fitted_pages',
  'formats',
  'frame_work',
  'full_compaction',
  'groups',
  'growing',
  'gutters',
  'imports',
  'keys',
  'large_uploads',
  'limits',
  'misuse',
  'no_copies',
  'ordering',
  'outcomes',
  'resting',
  'stalls',
  'statuses',
  'tags',
  'thread_lifetime',
  'threads',
  'unbalanced',
  'updates',
  'waiting',
]
# These have one thread, so ThreadSanitizer would only slow them down.
if not seeks_races
  topics += ['cache', 'eviction', 'failures_in_bulk', 'growing_ahead', 'patches']
endif
if can_fork
  topics += ['crashes', 'fork']
endif

sources = ['cache_load.c', 'canvas.c', 'thread_watch.c']
foreach topic : topics
  sources += 'test_@0@.c'.format(topic)
endforeach
program = executable(
  'test_atlas',
  sources,
  dependencies: [testing_dep, internal_dep],
  link_args: on_windows ? '-Wl,--wrap=__imp__beginthreadex' : '-Wl,--wrap=pthread_create',
)
foreach topic : topics
  pattern = seeks_races and topic == 'tags' ? '*gather*threads' : topic
  test(topic, program, args: pattern, suite: 'atlas', timeout: 300)
endforeach
