if not is_variable('atlasgate_program')
  subdir_done()
endif

root = meson.project_source_root()
test(
  'program',
  executable(
    'test_program',
    'faulty_backend.c',
    'harness.c',
    'log_audit.c',
    'main.c',
    'png_samples.c',
    'test_demo.c',
    'test_frames_in_flight.c',
    'test_layout_log.c',
    'test_memory.c',
    'test_pixel_check.c',
    'test_png.c',
    'test_replay.c',
    'test_trace_reader.c',
    'test_usage.c',
    c_args: [
      '-DMAN_PAGE="@0@"'.format(root / 'src/cli/atlasgate.1'),
      '-DMANUAL="@0@"'.format(root / 'docs/command-line.md'),
      '-DSANITIZED=@0@'.format(sanitized.to_int()),
    ],
    dependencies: [program_parts_dep, cmocka_dep],
  ),
  env: {'ATLASGATE': atlasgate_program.full_path()},
  depends: atlasgate_program,
  suite: 'cli',
  timeout: 180,
)

test('demo', atlasgate_program, args: ['demo', '--seconds', '1'], suite: 'cli', timeout: 120)

if cc.get_id() == 'clang' and get_option('b_sanitize').contains('address')
  test(
    'fuzz_trace',
    executable(
      'fuzz_trace',
      'fuzz_trace.c',
      trace_reader_sources,
      include_directories: internal_includes,
      dependencies: xxhash_headers,
      c_args: '-fsanitize=fuzzer',
      link_args: '-fsanitize=fuzzer',
    ),
    args: ['-runs=100000', '-seed=1', '-dict=' + meson.current_source_dir() / 'fuzz_trace.dict'],
    suite: 'cli',
    timeout: 120,
  )
endif
