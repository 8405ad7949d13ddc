proof = executable(
  'proof',
  files(
    'follower.c',
    'gate_model_space.c',
    'gate_model_tickets.c',
    'gate_plans.c',
    'gate_walk.c',
    'main.c',
    'parked_reader.c',
    'require.c',
    'scene.c',
    'seeds.c',
    'test_gate_hosts.c',
    'test_gate_properties.c',
    'wear.c',
  ),
  dependencies: [internal_dep, test_support_dep, cmocka_dep],
)
foreach group : ['gate-properties', 'gate-hosts']
  test(group, proof, args: group, suite: 'proof', timeout: 300)
endforeach
