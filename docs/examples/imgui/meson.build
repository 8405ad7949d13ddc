needs = [sdl_dep, opengl_dep, gl_backend_dep, threads_dep]
needs += dependency('libpng', required: false, include_type: 'system')
# Debian's library has ImGui's own back ends in it.
needs += dependency('imgui', required: false, include_type: 'system')

can_build = has_cpp
foreach need : needs
  can_build = can_build and need.found()
endforeach

command = missing
if can_build
  settings = {
    'dependencies': needs,
    'override_options': ['cpp_std=c++17'],
    'build_by_default': not sanitized,
  }
  sources = files('app.cpp', 'browser.cpp', 'loaders.cpp', 'thumbnails.cpp')
  parts = static_library('image_browser', sources, kwargs: settings)
  executable('image_browser', 'main.cpp', link_with: parts, kwargs: settings)
  check = executable('check_image_browser', 'check.cpp', link_with: parts, kwargs: settings)
  command = [find_program('python3'), [files('check.py'), check]]
endif

if get_option('gl').allowed() and not sanitized
  test(
    'example-imgui',
    command[0],
    args: command[1],
    env: {'SDL_VIDEODRIVER': 'offscreen'},
    suite: 'gpu',
    timeout: 120,
  )
endif
