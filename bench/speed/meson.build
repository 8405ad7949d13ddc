# Rivals, linked here only: liburcu's hash table, and ck's.
lfht_dep = dependency('liburcu-cds', required: wanted['benchmarks'])

if jemalloc_companion_dep.found() and lfht_dep.found()
  bench_speed = executable(
    'bench-speed',
    files(
      'adds.c',
      'commit.c',
      'copies.c',
      'cores.c',
      'crowd.c',
      'disturbance.c',
      'flat.c',
      'lookup.c',
      'main.c',
      'measure.c',
      'memory.c',
      'publish.c',
      'purity.c',
      'reading.c',
      'scaling.c',
      'scene.c',
      'stage.c',
      'tables.c',
    ),
    dependencies: [
      atlasgate_dep,
      jemalloc_companion_dep,
      json_dep,
      lfht_dep,
      urcu_dep,
      ck_dep,
      threads_dep,
      math_dep,
    ],
  )
  if not sanitized and not meson.is_cross_build()
    test(
      'speed',
      find_program('python3'),
      args: [
        ['-B', files('report/main.py'), '--build', meson.project_build_root(), '--quick'],
        ['purity', 'commit', 'lookup', 'scaling', 'publish', 'disturbance', 'copies', 'adds'],
        'memory',
      ],
      depends: bench_speed,
      suite: 'bench',
      timeout: 300,
    )
  endif
endif
