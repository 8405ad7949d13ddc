core_sources += files('bell.c', 'crew.c', 'mpsc.c', 'rcu.c', 'role.c', 'roster.c')
