<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/keyglass/Keyglass">
    <file>style/editors.css</file>
    <file alias="editors/kg-bitmap-editor.ui">kg-bitmap-editor.ui</file>
    <file alias="editors/kg-collection-editor.ui">kg-collection-editor.ui</file>
    <file alias="editors/kg-conflict-dialog.ui">kg-conflict-dialog.ui</file>
    <file alias="editors/kg-editor-actions.ui">kg-editor-actions.ui</file>
    <file alias="editors/kg-element-pane.ui">kg-element-pane.ui</file>
    <file alias="editors/kg-form.ui">kg-form.ui</file>
    <file alias="editors/kg-geo-editor.ui">kg-geo-editor.ui</file>
    <file alias="editors/kg-groups-editor.ui">kg-groups-editor.ui</file>
    <file alias="editors/kg-key-header.ui">kg-key-header.ui</file>
    <file alias="editors/kg-key-page.ui">kg-key-page.ui</file>
    <file alias="editors/kg-query-bar.ui">kg-query-bar.ui</file>
    <file alias="editors/kg-string-editor.ui">kg-string-editor.ui</file>
    <file alias="editors/kg-timeline.ui">kg-timeline.ui</file>
  </gresource>
</gresources>
