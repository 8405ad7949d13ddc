freetype_dep = dependency('freetype2', required: wanted['examples'], include_type: 'system')
if freetype_dep.found()
  glyphs = executable('glyphs', 'glyphs.c', dependencies: [atlasgate_dep, freetype_dep, threads_dep])
  font = '/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf' # Debian's fonts-dejavu-core
  if import('fs').is_file(font)
    test('glyphs', glyphs, args: font, suite: 'examples', timeout: 120)
  else
    warning('The glyphs example is built but not run, since there is no ' + font)
  endif
endif
