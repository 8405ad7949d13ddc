core_sources += files('changes.c', 'driving.c', 'life.c', 'queries.c', 'seam.c', 'submit.c', 'waking.c')
