# Included as "support/NAME.h". It needs no cmocka, and takes the core from its user: add
# atlasgate_dep or internal_dep.
support_includes = [include_directories('..'), public_includes]
test_support_dep = declare_dependency(
  link_with: static_library(
    'test_support',
    'counting_allocator.c',
    'image.c',
    'mock_backend.c',
    'mock_hazards.c',
    'mock_textures.c',
    'sampler.c',
    include_directories: support_includes,
    implicit_include_directories: false,
  ),
  include_directories: support_includes,
  dependencies: [threads_dep, math_dep],
)
