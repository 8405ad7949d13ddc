core_sources += files('keys.c', 'retired.c', 'sparse.c', 'uses.c', 'victims.c')
