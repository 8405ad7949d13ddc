gl_backend_dep = dependency('', required: false)
# For the program, the examples and the tests, which call GL and load EGL themselves.
has_gl_header = cc.has_header('GL/glcorearb.h')
egl_headers = dependency(has_gl_header ? 'egl' : '', required: false).partial_dependency(compile_args: true)

# The host supplies the functions, so the library needs nothing.
if get_option('gl').require(not on_web, error_message: 'for the web, use scripts/amalgamate').disabled()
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
