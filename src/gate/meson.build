core_sources += files(
  'gate.c',
  'grid.c',
  'owner.c',
  'prepare.c',
  'publish.c',
  'regions.c',
  'tickets.c',
  'transaction.c',
)
