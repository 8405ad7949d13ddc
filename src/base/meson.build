# Hidden in the core, so a companion library that wants them compiles its own copy.
base_helper_sources = system_memory_source + files('desc.c', 'heap.c', 'log.c')
core_sources += base_helper_sources + files('chunks.c', 'format.c', 'rows.c', 'status.c')
