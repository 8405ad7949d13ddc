foreach folder : ['support', 'core', 'layout', 'pixels', 'features', 'proof', 'gpu', 'cli', 'abi']
  subdir(folder)
endforeach
