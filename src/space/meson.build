core_sources += files('blocks.c', 'pages.c', 'resize.c', 'space.c')
