dl_dep = cc.find_library('dl', required: false)

foreach folder : ['unit', 'layout', 'gate', 'atlas', 'model', 'gpu', 'cli', 'abi']
  subdir(folder)
endforeach
