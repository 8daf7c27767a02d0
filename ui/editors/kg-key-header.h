/* The top of a key's page: type, name, TTL, size, and the buttons for the page's actions. */

#pragma once

#include "kg-key.h"

#include <adwaita.h>

#define KG_TYPE_KEY_HEADER (kg_key_header_get_type ())
G_DECLARE_FINAL_TYPE (KgKeyHeader, kg_key_header, KG, KEY_HEADER, AdwBin)

/* Call once. @views holds the key's editors; a switcher is shown while there are several. */
void kg_key_header_set_key (KgKeyHeader *self, KgKey *key, GtkStack *views);
/* In seconds; 0 for none. */
void kg_key_header_show_auto_refresh (KgKeyHeader *self, int interval);
