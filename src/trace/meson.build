core_sources += files('writer.c')

# Only the program reads traces, so this stays out of the core.
trace_reader_sources = system_memory_source + files('reader.c', 'reader_ids.c', 'reader_lines.c', '../base/heap.c')
