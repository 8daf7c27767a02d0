<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/keyglass/Keyglass">
    <file>kg-connection-form.ui</file>
    <file>kg-connection-dialog.ui</file>
    <file>kg-connection-row.ui</file>
    <file>style/connections.css</file>
  </gresource>
</gresources>
