/* A value's stored bytes to and from a file that the user chooses. */

#pragma once

#include "editors/value/kg-value-view.h"
#include "kg-key.h"

/* Writes what @view holds or, if there is one, the reply to @download, which it takes. */
void kg_value_file_save (KgValueView *view, KgKey *key, KgRequest *download);

/* Fails with G_IO_ERROR_CANCELLED if the user chooses no file. */
void kg_value_file_load_async (GtkWidget *parent, GAsyncReadyCallback callback, gpointer user_data);
GBytes *kg_value_file_load_finish (GAsyncResult *result, GError **error);
