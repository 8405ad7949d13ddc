core_sources += files('jobs.c', 'staging.c')
