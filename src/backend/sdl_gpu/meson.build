sdl_gpu_backend_dep = dependency('', required: false)
sdl3_dep = dependency('sdl3', required: get_option('sdl_gpu'), include_type: 'system')
if not sdl3_dep.found()
  subdir_done()
endif

# The host supplies the functions, so the library takes only the headers.
sdl3_headers = sdl3_dep.partial_dependency(compile_args: true, includes: true)
sdl_gpu_backend = both_libraries(
  'atlasgate-sdl_gpu',
  gpu_helper_sources,
  sources_of['sdl_gpu'],
  include_directories: internal_includes,
  dependencies: [atlasgate_dep, sdl3_headers],
  kwargs: public_library,
)
sdl_gpu_backend_dep = declare_dependency(
  link_with: sdl_gpu_backend.get_shared_lib(),
  dependencies: [atlasgate_dep, sdl3_headers],
)
