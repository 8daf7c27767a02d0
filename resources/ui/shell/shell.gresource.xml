<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/keyglass/Keyglass">
    <file>style/shell.css</file>
    <file>kg-instance-dialog.ui</file>
    <file>kg-instance-page.ui</file>
    <file>kg-place.ui</file>
    <file>kg-window.ui</file>
    <file>kg-workspace.ui</file>
    <file>icons/scalable/actions/kg-doctor-symbolic.svg</file>
    <file>icons/scalable/actions/kg-overview-symbolic.svg</file>
    <file>icons/scalable/apps/app.keyglass.Keyglass.svg</file>
  </gresource>
</gresources>
