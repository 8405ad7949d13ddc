battle = declare_dependency(sources: files('battle.c'), dependencies: [threads_dep, math_dep])

# An example that cannot be run counts as skipped, or as failed if a GPU is required.
missing = [find_program('sh'), ['-c', '[ "$ATLASGATE_REQUIRE_GPU" = 1 ] && exit 1; exit 77']]
commands = {'vulkan': missing, 'gl': missing, 'sdl_gpu': missing}

if vulkan_renderer_dep.found()
  frames = executable('vulkan_frames', 'vulkan_frames.c', dependencies: [battle, vulkan_renderer_dep])
  commands += {'vulkan': [frames, []]}
endif

if sdl_gpu_renderer_dep.found()
  frames = executable('sdl_gpu_frames', 'sdl_gpu_frames.c', dependencies: [battle, sdl_gpu_renderer_dep])
  commands += {'sdl_gpu': [frames, []]}
endif

sdl_dep = dependency('sdl2', required: false, include_type: 'system')
if gl_renderer_dep.found() and sdl_dep.found()
  window = executable('sdl_window', 'sdl_window.c', dependencies: [battle, gl_renderer_dep, sdl_dep])
  xvfb_run = find_program('xvfb-run', required: false)
  if xvfb_run.found()
    commands += {'gl': [xvfb_run, ['--auto-servernum', window, '30']]}
  endif
endif

foreach api, command : commands
  if get_option(api).allowed() and not sanitized
    test('example-' + api, command[0], args: command[1], suite: 'gpu')
  endif
endforeach
