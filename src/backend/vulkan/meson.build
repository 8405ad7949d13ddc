vulkan_backend_dep = dependency('', required: false)
vulkan_loader_dep = dependency('vulkan', version: '>=1.2', required: get_option('vulkan'))
if not vulkan_loader_dep.found()
  subdir_done()
endif

# The host supplies the functions, so the library takes only the headers.
vulkan_headers = vulkan_loader_dep.partial_dependency(compile_args: true, includes: true)
vulkan_backend = both_libraries(
  'atlasgate-vulkan',
  gpu_helper_sources,
  sources_of['vulkan'],
  include_directories: internal_includes,
  dependencies: [atlasgate_dep, vulkan_headers],
  kwargs: public_library,
)
vulkan_backend_dep = declare_dependency(
  link_with: vulkan_backend.get_shared_lib(),
  dependencies: [atlasgate_dep, vulkan_headers],
)
