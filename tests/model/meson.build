# The walks have one thread, so ThreadSanitizer would only slow them down.
if seeks_races
  subdir_done()
endif

# walk.h says how to run more seeds.
program = executable(
  'test_model',
  'atlas_model.c',
  'atlas_model_events.c',
  'atlas_walk.c',
  'atlas_walk_changes.c',
  'atlas_walk_device.c',
  'gate_model_space.c',
  'gate_model_tickets.c',
  'gate_plans.c',
  'gate_walk.c',
  'walk.c',
  'test_atlas.c',
  'test_gate.c',
  dependencies: [testing_dep, internal_dep],
)
foreach topic : ['atlas', 'gate']
  test(topic, program, args: topic, suite: 'model', timeout: 300)
endforeach
