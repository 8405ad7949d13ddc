# Adds Direct3D 11 to the conformance suite.
hlsl = configuration_data()
hlsl.set_quoted(
  'SOURCE',
  import('fs').read('../../../docs/examples/gpu/renderers/sprite.hlsl').replace('\n', '\\n'),
)
device_sources += [
  configure_file(input: 'sprite_hlsl.c.in', output: 'sprite_hlsl.c', configuration: hlsl),
  files('../../../docs/examples/gpu/renderers/d3d11_renderer.c', 'd3d11_device.c', 'd3d11_layer.c'),
]
conformance_sources += files('test_d3d11.c')
device_deps += [d3d11_backend_dep, cc.find_library('d3d11'), cc.find_library('d3dcompiler')]
device_args += '-DWITH_D3D11'

if is_variable('atlasgate_program') and meson.is_cross_build()
  test(
    'replay-d3d11',
    find_program('replay.sh'),
    args: atlasgate_program,
    env: {'WINEPATH': '@0@/src;@0@/src/backend/d3d11'.format(meson.project_build_root())},
    suite: 'gpu',
    timeout: 120,
  )
endif
