# The examples draw with these, and so does the conformance suite.
vulkan_renderer_dep = dependency('', required: false)
gl_renderer_dep = dependency('', required: false)
renderer_includes = include_directories('..')

glslang = find_program('glslangValidator', required: false)
subdir('sdl_gpu')
if vulkan_backend_dep.found() and glslang.found()
  spirv = []
  foreach name, arguments : {
    'sprite_vert': files('sprite.vert'),
    'page_frag': files('sprite.frag'),
    'array_frag': ['-DARRAY', files('sprite.frag')],
  }
    spirv += custom_target(
      output: name + '.h',
      command: [glslang, '--quiet', '-V', '--vn', name, '-o', '@OUTPUT@', arguments],
    )
  endforeach
  needs = [vulkan_backend_dep, vulkan_loader_dep]
  vulkan_renderer_dep = declare_dependency(
    link_with: static_library(
      'vulkan_renderer',
      files('vulkan_context.c', 'vulkan_renderer.c', 'vulkan_setup.c'),
      spirv,
      dependencies: needs,
    ),
    include_directories: renderer_includes,
    dependencies: needs,
  )
endif

opengl_dep = dependency('opengl', 'gl', required: false)
if gl_backend_dep.found() and has_gl_header and opengl_dep.found()
  glsl = configuration_data()
  foreach name, file : {'VERTEX_SOURCE': 'sprite.vert', 'FRAGMENT_SOURCE': 'sprite.frag'}
    glsl.set_quoted(name, import('fs').read(file).replace('\n', '\\n'))
  endforeach
  configure_file(output: 'glsl_sources.h', configuration: glsl)
  needs = [gl_backend_dep, opengl_dep]
  gl_renderer_dep = declare_dependency(
    link_with: static_library('gl_renderer', 'gl_renderer.c', dependencies: needs),
    include_directories: renderer_includes,
    dependencies: needs,
  )
endif
