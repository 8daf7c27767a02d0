<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/keyglass/Keyglass">
    <file>style/browser.css</file>
    <file>kg-browser.ui</file>
  </gresource>
</gresources>
