if not has_threads
  subdir_done()
endif

# Sanitizers cannot see into jemalloc's arena.
with_jemalloc = jemalloc_companion_dep.found() and not sanitized

stress = executable(
  'atlasgate-stress',
  'atlas/atlas_subject.c',
  'atlas/calls.c',
  'atlas/faulty_workers.c',
  'atlas/frames.c',
  'atlas/gpu_queue.c',
  'atlas/images.c',
  'atlas/keys.c',
  'atlas/observer.c',
  'atlas/producer.c',
  'atlas/short_lived_atlas.c',
  'atlas/sprite_set.c',
  'common/checks.c',
  'common/picture.c',
  'common/queue.c',
  'common/run.c',
  'common/subject.c',
  'gate/copier.c',
  'gate/gate_subject.c',
  'gate/packer.c',
  'gate/plans.c',
  'gate/tickets.c',
  'main.c',
  'readers.c',
  'supervisor.c',
  'watchdog.c',
  c_args: [
    '-DSTRESS_SANITIZED=@0@'.format(sanitized.to_int()),
    with_jemalloc ? '-DSTRESS_JEMALLOC' : [],
  ],
  dependencies: [test_support_dep, internal_dep, with_jemalloc ? jemalloc_companion_dep : []],
)

# The short form: each subject alone, until it has provoked all that it is meant to.
foreach subject : ['gate', 'cpu', 'workers', 'growing', 'gpu', 'threadless']
  test(subject, stress, args: [subject], suite: 'stress', timeout: 300)
endforeach
