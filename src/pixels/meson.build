# Only its header is used, and as a system header: its warnings are not ours.
core_deps += dependency('stb', include_type: 'system').partial_dependency(
  compile_args: true,
  includes: true,
)
core_sources += files('mips.c', 'paint.c', 'regions.c', 'upload.c', 'write.c', 'write_usual.c')
