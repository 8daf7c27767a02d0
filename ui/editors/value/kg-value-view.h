/* Shows and edits one byte string through a chain of codecs. It has its own tool bar (chain, views,
 * search, copy) and scrolls by itself, so give it room to expand. It knows nothing of servers.
 *
 * Properties: "modified" (read-only), "editable", "busy" (read-only: still decoding).
 * It emits "changed" after any change of its content or state. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_VALUE_VIEW (kg_value_view_get_type ())
G_DECLARE_FINAL_TYPE (KgValueView, kg_value_view, KG, VALUE_VIEW, AdwBin)

/* Starts editable, holding the empty string. */
GtkWidget *kg_value_view_new (void);

/* Shows @bytes, dropping any edit: ask the user first if "modified" is set. Decoding happens on a
 * worker. The chain and view that the user chose are kept while they fit, and setting the bytes
 * that are already shown (after a refresh or a save) keeps the cursor and the scroll position. */
void kg_value_view_set_bytes (KgValueView *self, GBytes *bytes);

/* The same for another version of the value that is shown, in which the user keeps their place. */
void kg_value_view_refresh (KgValueView *self, GBytes *bytes);

/* Shows a part of a larger value, which begins at @offset in it. It cannot be edited, and
 * kg_value_view_dup_bytes() fails, so a preview is never saved over the whole. */
void kg_value_view_set_excerpt (KgValueView *self, GBytes *bytes, guint64 offset);

/* What external formatters get as {KEY} and {FIELD}; either may be NULL. Call it before setting the
 * bytes. */
void kg_value_view_set_origin (KgValueView *self, GBytes *key, GBytes *field);

/* The value with the user's edits, encoded back through the chain; the very bytes that were set if
 * there are none. Fails with a message for the user, such as the place of an error in JSON. */
GBytes *kg_value_view_dup_bytes (KgValueView *self, GError **error);

/* The same on a worker, since compressing a stored value again can take seconds. */
void kg_value_view_dup_bytes_async (KgValueView *self,
                                    GCancellable *cancellable,
                                    GAsyncReadyCallback callback,
                                    gpointer user_data);
GBytes *kg_value_view_dup_bytes_finish (KgValueView *self, GAsyncResult *result, GError **error);

gboolean kg_value_view_get_modified (KgValueView *self);
gboolean kg_value_view_get_busy (KgValueView *self);

/* Goes back to the bytes that were set. */
void kg_value_view_revert (KgValueView *self);

void kg_value_view_set_editable (KgValueView *self, gboolean editable);

/* Puts a widget of the host, such as Revert or Save, at the end of the tool bar. */
void kg_value_view_add_action (KgValueView *self, GtkWidget *widget);

G_END_DECLS
