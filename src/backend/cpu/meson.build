core_sources += files('cpu.c')
