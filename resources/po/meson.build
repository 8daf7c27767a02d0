# The catalogues are built into this folder's twin, where an uninstalled keyglass finds them.
catalogues = import('i18n').gettext('keyglass')[0]
