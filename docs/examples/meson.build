# Each example checks itself, so each is also a test.
examples = ['simplest.c', 'own_packer.c', 'idle_glyph_cache.c']
has_cpp = add_languages('cpp', required: wanted['examples'], native: false)
if has_cpp
  examples += 'job_renderer.cpp'
endif
foreach source : examples
  name = source.split('.')[0]
  example = executable(
    name,
    source,
    dependencies: [atlasgate_dep, threads_dep],
    override_options: ['cpp_std=c++11'],
  )
  test(name, example, suite: 'examples')
endforeach

subdir('glyphs')
subdir('gpu')
subdir('imgui')
