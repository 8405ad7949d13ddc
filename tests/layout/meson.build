# A layout has one thread, so ThreadSanitizer would only slow these down.
if seeks_races
  subdir_done()
endif

topics = ['copy', 'lifetimes', 'placing', 'planning', 'random', 'resizing', 'rows', 'slices', 'space']

sources = ['driver.c', 'driver_plans.c']
foreach topic : topics
  sources += 'test_@0@.c'.format(topic)
endforeach
program = executable('test_layout', sources, dependencies: [testing_dep, internal_dep])
foreach topic : topics
  test(topic, program, args: topic, suite: 'layout', timeout: 300)
endforeach
