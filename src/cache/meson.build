core_sources += files('key_lookup.c', 'keys.c', 'retired.c', 'sparse.c', 'uses.c', 'victims.c')
