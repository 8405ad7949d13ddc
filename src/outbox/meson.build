core_sources += files('backend_side.c', 'outbox.c', 'taken.c')
