# A project outside the checkout that takes atlasgate as a subproject. See scripts/check-install.
project('consumer', 'c')

atlasgate = dependency('atlasgate', version: '>=1.0')
test('core', executable('simplest', 'simplest.c', dependencies: atlasgate))

foreach name : ['jemalloc', 'vulkan', 'gl', 'sdl_gpu']
  companion = dependency('atlasgate-' + name)
  test(name, executable('uses_' + name, 'uses_' + name + '.c', dependencies: companion))
endforeach
