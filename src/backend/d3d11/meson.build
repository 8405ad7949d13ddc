d3d11_backend_dep = dependency('', required: false)

# -Dauto_features=enabled must work on other systems too, so there the option is ignored.
if not on_windows or not cc.has_header('d3d11.h', required: get_option('d3d11'))
  subdir_done()
endif

# It calls only the methods of the host's device, so it links no library of Direct3D's.
# Built twice, since the DLL's objects would have a program export their functions.
d3d11_sources = gpu_helper_sources + sources_of['d3d11']
d3d11_static = static_library(
  'atlasgate-d3d11',
  d3d11_sources,
  include_directories: internal_includes,
  install: true,
)
d3d11_backend = shared_library(
  'atlasgate-d3d11',
  d3d11_sources,
  include_directories: internal_includes,
  dependencies: atlasgate_dep,
  kwargs: public_library,
)
d3d11_backend_dep = declare_dependency(link_with: d3d11_backend, dependencies: atlasgate_dep)
