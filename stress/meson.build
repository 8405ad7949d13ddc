# Sanitizers cannot see into jemalloc's arena.
with_jemalloc = jemalloc_companion_dep.found() and not sanitized

stress = executable(
  'atlasgate-stress',
  'atlas/atlas_subject.c',
  'atlas/brief_atlas.c',
  'atlas/calls.c',
  'atlas/device.c',
  'atlas/family.c',
  'atlas/faulty_workers.c',
  'atlas/frames.c',
  'atlas/images.c',
  'atlas/keys.c',
  'atlas/mock_gpu.c',
  'atlas/observer.c',
  'atlas/producer.c',
  'common/checks.c',
  'common/follower.c',
  'common/memory.c',
  'common/pages.c',
  'common/picture.c',
  'common/queue.c',
  'common/run.c',
  'common/subject.c',
  'gate/books.c',
  'gate/copier.c',
  'gate/gate_subject.c',
  'gate/packer.c',
  'gate/plans.c',
  'main.c',
  'readers.c',
  'supervisor.c',
  'watchdog.c',
  c_args: [
    '-DSTRESS_SANITIZED=@0@'.format(sanitized.to_int()),
    with_jemalloc ? '-DSTRESS_JEMALLOC' : [],
  ],
  dependencies: [atlasgate_dep, test_support_dep, with_jemalloc ? jemalloc_companion_dep : []],
)

# The short form: each subject alone, until it has provoked all that it is meant to.
foreach subject : ['gate', 'cpu', 'workers', 'growing', 'gpu', 'threadless']
  test(subject, stress, args: [subject], suite: 'stress', timeout: 300)
endforeach
