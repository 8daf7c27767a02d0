<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/keyglass/Keyglass">
    <file>kg-chart.ui</file>
    <file>kg-doctor.ui</file>
    <file>kg-overview.ui</file>
    <file>kg-panel.ui</file>
    <file>kg-rehearsal.ui</file>
    <file>kg-topology-page.ui</file>
    <file>style/monitoring.css</file>
  </gresource>
</gresources>
