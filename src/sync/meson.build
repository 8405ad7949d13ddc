core_sources += files('bell.c', 'mpsc.c', 'rcu.c')
