sdl_gpu_renderer_dep = dependency('', required: false)
if not sdl_gpu_backend_dep.found() or not glslang.found()
  subdir_done()
endif

spirv = []
foreach name, arguments : {
  'sdl_sprite_vert': files('sprite.vert'),
  'sdl_page_frag': files('sprite.frag'),
  'sdl_array_frag': ['-DARRAY', files('sprite.frag')],
}
  spirv += custom_target(
    output: name + '.h',
    command: [glslang, '--quiet', '-V', '--vn', name, '-o', '@OUTPUT@', arguments],
  )
endforeach
needs = [sdl_gpu_backend_dep, sdl3_dep]
sdl_gpu_renderer_dep = declare_dependency(
  link_with: static_library('sdl_gpu_renderer', 'renderer.c', 'setup.c', spirv, dependencies: needs),
  include_directories: renderer_includes,
  dependencies: needs,
)
