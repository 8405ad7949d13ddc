subdir('layout')
subdir('speed')
