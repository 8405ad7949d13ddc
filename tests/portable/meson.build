# scripts/test compares what it prints in each build with what it prints in the default one.
executable(
  'print_layout',
  'print_layout.c',
  trace_reader_sources,
  dependencies: [test_support_dep, internal_dep],
)
