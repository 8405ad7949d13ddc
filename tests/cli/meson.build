if not is_variable('atlasgate_program')
  subdir_done()
endif

root = meson.project_source_root()
topics = ['demo', 'frames_in_flight', 'layout_log', 'pixel_check', 'png', 'replay', 'trace_reader', 'usage']
# A sanitizer reserves terabytes of addresses, so it cannot start under a limit.
if not sanitized and not on_windows
  topics += 'memory'
endif

sources = ['faulty_backend.c', 'log_audit.c', 'png_samples.c', 'program.c']
foreach topic : topics
  sources += 'test_@0@.c'.format(topic)
endforeach
program = executable(
  'test_cli',
  sources,
  c_args: [
    '-DMAN_PAGE="@0@"'.format(root / 'src/cli/atlasgate.1'),
    '-DMANUAL="@0@"'.format(root / 'docs/command-line.md'),
  ],
  dependencies: [testing_dep, program_parts_dep],
)
foreach topic : topics
  test(
    topic,
    program,
    args: topic,
    env: {'ATLASGATE': atlasgate_program.full_path()},
    depends: atlasgate_program,
    suite: 'cli',
    timeout: 180,
  )
endforeach

test('one-second-demo', atlasgate_program, args: ['demo', '--seconds', '1'], suite: 'cli', timeout: 120)

if cc.get_id() == 'clang' and get_option('b_sanitize').contains('address')
  test(
    'fuzz_trace',
    executable(
      'fuzz_trace',
      'fuzz_trace.c',
      trace_reader_sources,
      include_directories: internal_includes,
      c_args: '-fsanitize=fuzzer',
      link_args: '-fsanitize=fuzzer',
    ),
    args: ['-runs=100000', '-seed=1', '-dict=' + meson.current_source_dir() / 'fuzz_trace.dict'],
    suite: 'cli',
    timeout: 120,
  )
endif
