core_sources += files(
  'changes.c',
  'collect.c',
  'commit.c',
  'handles.c',
  'lookup.c',
  'pool.c',
  'read.c',
  'tags.c',
)
