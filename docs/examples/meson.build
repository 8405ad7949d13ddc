subdir('glyphs')
subdir('gpu')
