#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_RESOURCE_PATH "/app/keyglass/Keyglass"

/* Readies the open display for Keyglass's widgets: libraries, style sheets and icons. Later calls
 * do nothing. */
void kg_toolkit_init (void);

G_END_DECLS
