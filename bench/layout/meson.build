if not cc.has_header('stb/stb_rect_pack.h')
  message('No stb_rect_pack.h (libstb-dev), so the layout benchmark is not built')
  subdir_done()
endif

unpack = 'import lzma, sys; sys.stdout.buffer.write(lzma.open(sys.argv[1]).read())'
python = find_program('python3')
traces = []
foreach name : ['battle-wesnoth', 'glyphs-en', 'glyphs-zh', 'icons-oxygen', 'pressure-wesnoth']
  traces += custom_target(
    input: '../traces' / name + '.trace.xz',
    output: name + '.trace',
    command: [python, '-c', unpack, '@INPUT@'],
    capture: true,
  )
endforeach

bench_layout = executable(
  'bench-layout',
  files(
    'bulk.c',
    'layout_packer.c',
    'main.c',
    'repack_packer.c',
    'replay.c',
    'report.c',
    'traces.c',
    'workload.c',
  ),
  trace_reader_sources,
  link_depends: traces,
  c_args: '-DTRACE_FOLDER="@0@"'.format(meson.current_build_dir()),
  dependencies: [internal_dep, json_dep],
)
test('layout', bench_layout, args: '--quick', suite: 'bench', timeout: 120)
