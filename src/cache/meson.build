core_sources += files('keys.c', 'uses.c', 'victims.c')
