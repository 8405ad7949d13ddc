# A layout has one thread, so ThreadSanitizer would only slow these down.
if get_option('b_sanitize').contains('thread')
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
