core_sources += files('upkeep.c')
