layout_sources = files('layout.c', 'plan.c', 'space.c')
core_sources += layout_sources
