<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/keyglass/Keyglass">
    <file>kg-console-input.ui</file>
    <file>kg-console.ui</file>
    <file>kg-lua-editor.ui</file>
    <file>style/console.css</file>
  </gresource>
</gresources>
