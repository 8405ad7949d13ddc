core_sources += files(
  'changes.c',
  'collect.c',
  'commit.c',
  'handles.c',
  'lookup.c',
  'page_table.c',
  'pool.c',
  'read.c',
  'tags.c',
  'validate.c',
)
