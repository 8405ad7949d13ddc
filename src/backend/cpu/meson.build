# It calls the service, so it joins the library when that does.
if import('fs').size('../../service/meson.build') > 0
  core_sources += files('cpu.c')
endif
