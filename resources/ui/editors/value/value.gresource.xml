<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/keyglass/Keyglass">
    <file>style/value.css</file>
  </gresource>
  <gresource prefix="/app/keyglass/Keyglass/value">
    <file>kg-formatters-dialog.ui</file>
    <file>kg-value-finder.ui</file>
    <file>kg-value-view.ui</file>
  </gresource>
</gresources>
