core_sources += files(
  'freeing.c',
  'gate.c',
  'grid.c',
  'owner.c',
  'prepare.c',
  'publish.c',
  'regions.c',
  'tickets.c',
  'transaction.c',
  'validate.c',
)
