proof_is_slow = get_option('b_sanitize').contains('thread') or meson.is_cross_build()

# `proof GROUP [PATTERN]` runs one group's tests; seeds.h says how to run more seeds.
proof = executable(
  'proof',
  'atlas_model.c',
  'atlas_model_events.c',
  'atlas_walk.c',
  'atlas_walk_changes.c',
  'atlas_walk_device.c',
  'atlas_walk_setup.c',
  'follower.c',
  'forgery.c',
  'gate_model_space.c',
  'gate_model_tickets.c',
  'gate_plans.c',
  'gate_walk.c',
  'main.c',
  'parked_reader.c',
  'require.c',
  'rig.c',
  'scene.c',
  'seeds.c',
  'test_atlas_misuse.c',
  'test_atlas_properties.c',
  'test_atlas_stalls.c',
  'test_atlas_threads.c',
  'test_atlas_waiting.c',
  'test_failures.c',
  'test_failures_in_bulk.c',
  'test_fork.c',
  'test_gate_hosts.c',
  'test_gate_properties.c',
  'thread_watch.c',
  c_args: proof_is_slow ? '-DSLOWDOWN=11' : [],
  dependencies: [internal_dep, test_support_dep, cmocka_dep],
  link_args: '-Wl,--wrap=pthread_create',
)
proof_groups = [
  'gate-hosts',
  'atlas-stalls',
  'atlas-waiting',
  'atlas-misuse',
  'atlas-threads',
  'failures',
]
# These have one thread, so ThreadSanitizer would only slow them down.
if not get_option('b_sanitize').contains('thread')
  proof_groups += ['gate-properties', 'atlas-properties', 'failures-in-bulk']
endif
# Neither the sanitizers nor qemu-user support a child of a program that has threads.
if not sanitized and not meson.is_cross_build()
  proof_groups += 'fork'
endif
foreach group : proof_groups
  test(group, proof, args: group, suite: 'proof', timeout: 300)
endforeach

test(
  'loading',
  executable(
    'loading',
    'test_loading.c',
    include_directories: public_includes,
    dependencies: [cmocka_dep, threads_dep, cc.find_library('dl', required: false)],
  ),
  args: core.get_shared_lib(),
  # LeakSanitizer can misjudge the thread-local storage of a loaded library, and crash scanning it.
  env: {'ASAN_OPTIONS': 'intercept_tls_get_addr=0'},
  suite: 'proof',
)
