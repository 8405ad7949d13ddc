foreach folder : ['support', 'mapping', 'core', 'layout', 'pixels', 'features', 'proof', 'gpu', 'cli', 'abi']
  subdir(folder)
endforeach
