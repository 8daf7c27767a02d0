ui_sources += files('kg-application.c')
