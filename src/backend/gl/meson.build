gl_backend_dep = dependency('', required: false)
# For the program and the tests, which load EGL themselves.
egl_headers = dependency('egl', required: false).partial_dependency(compile_args: true)

# The host supplies the functions, so the library takes only this header.
if not cc.has_header('GL/glcorearb.h', required: get_option('gl'))
  subdir_done()
endif

gl_backend = both_libraries(
  'atlasgate-gl',
  gpu_helper_sources,
  sources_of['gl'],
  include_directories: internal_includes,
  dependencies: [atlasgate_dep, threads_dep],
  kwargs: public_library,
)
gl_backend_dep = declare_dependency(
  link_with: gl_backend.get_shared_lib(),
  dependencies: atlasgate_dep,
)
