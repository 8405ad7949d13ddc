layout_sources = files(
  'choose.c',
  'contact.c',
  'demand.c',
  'evacuate.c',
  'headroom.c',
  'holes.c',
  'layout.c',
  'moves.c',
  'page.c',
  'plan.c',
  'space.c',
  'survey.c',
  'tidy.c',
  'transfer.c',
  'windows.c',
)
core_sources += layout_sources
