cmocka_dep = dependency('cmocka')

foreach folder : ['support', 'core', 'layout', 'pixels', 'features', 'proof', 'gpu', 'cli']
  subdir(folder)
endforeach
