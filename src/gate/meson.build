core_sources += files(
  'gate.c',
  'grid.c',
  'prepare.c',
  'publish.c',
  'regions.c',
  'tickets.c',
  'transaction.c',
)
