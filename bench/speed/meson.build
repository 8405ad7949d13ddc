# Rivals, linked here only: liburcu's hash table, and ck's.
lfht_dep = dependency('liburcu-cds', required: wanted['benchmarks'])

test(
  'report',
  find_program('python3'),
  args: ['-B', files('report/test_targets.py')],
  suite: 'bench',
)

if jemalloc_companion_dep.found() and lfht_dep.found() and is_variable('traces')
  fs = import('fs')
  # Both ways to synchronize in one program, each under its own name.
  both_syncs = []
  foreach way : ['liburcu', 'portable']
    renames = ['-fno-plt', '-Dag_reader_slots_taken=unused_slots_taken']
    foreach name : ['enter', 'leave', 'inside', 'prepare', 'synchronize', 'survive_fork']
      renames += '-Dag_rcu_@0@=@1@_@0@'.format(name, way)
    endforeach
    both_syncs += static_library(
      way,
      '../../src/sync' / way / 'rcu.c',
      c_args: renames,
      include_directories: internal_includes,
    )
  endforeach
  bench_speed = executable(
    'bench-speed',
    files(
      'adds.c',
      'commit.c',
      'copies.c',
      'disturbance.c',
      'lookup.c',
      'main.c',
      'memory.c',
      'mips.c',
      'producers.c',
      'publish.c',
      'purity.c',
      'scaling.c',
      'sections.c',
      'stalls.c',
      'cache/cache.c',
      'cache/scenes.c',
      'common/busy_readers.c',
      'common/cores.c',
      'common/grid.c',
      'common/hosts.c',
      'common/measure.c',
      'common/traces.c',
      'frames/frames.c',
      'frames/renderers.c',
      'frames/workload.c',
      'rivals/flat.c',
      'rivals/reading.c',
      'rivals/shelf.c',
      'rivals/tables.c',
    ),
    trace_reader_sources,
    link_depends: traces,
    link_with: both_syncs,
    c_args: '-DTRACE_FOLDER="@0@"'.format(fs.parent(traces[0].full_path())),
    dependencies: [
      internal_dep,
      test_support_dep,
      jemalloc_companion_dep,
      json_dep,
      lfht_dep,
      dependency('liburcu-bp'),
      dependency('ck'),
      math_dep,
    ],
  )
  if not sanitized and not meson.is_cross_build()
    test(
      'speed',
      find_program('python3'),
      args: [
        ['-B', files('report/main.py'), '--build', meson.project_build_root()],
        ['--quick', 'speed'],
      ],
      depends: bench_speed,
      suite: 'bench',
      timeout: 300,
    )
  endif
endif
