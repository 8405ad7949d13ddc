# One of base_helper_sources.
system_memory_source = files('memory.c')
core_sources += files('futex.c', 'thread.c')
