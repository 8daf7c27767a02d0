/* The dialog that makes a key of any type. It never writes over a key that exists. */

#pragma once

#include "editors/kg-key-actions.h"

/* The name starts as @prefix (may be NULL), such as the selected folder. */
void kg_new_key_dialog_present (GtkWidget *parent,
                                KgDatabase *database,
                                GBytes *prefix,
                                KgKeyEventFunc func);
