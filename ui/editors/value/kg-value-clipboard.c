#include "editors/value/kg-value-clipboard.h"

#define BYTES_KEY "kg-copied-bytes"
#define VIEW_KEY "kg-copied-view"

void
kg_value_clipboard_set (GtkWidget *widget, const char *text, GBytes *bytes, KgViewKind view)
{
  g_autoptr (GdkContentProvider) content = gdk_content_provider_new_typed (G_TYPE_STRING, text);

  g_object_set_data_full (G_OBJECT (content), BYTES_KEY, g_bytes_ref (bytes),
                          (GDestroyNotify) g_bytes_unref);
  g_object_set_data (G_OBJECT (content), VIEW_KEY, GUINT_TO_POINTER (view));
  gdk_clipboard_set_content (gtk_widget_get_clipboard (widget), content);
}

GBytes *
kg_value_clipboard_dup_bytes (GtkWidget *widget, KgViewKind view)
{
  GObject *content = (GObject *) gdk_clipboard_get_content (gtk_widget_get_clipboard (widget));
  GBytes *bytes = content != NULL ? g_object_get_data (content, BYTES_KEY) : NULL;

  if (bytes == NULL || GPOINTER_TO_UINT (g_object_get_data (content, VIEW_KEY)) != view)
    return NULL;
  return g_bytes_ref (bytes);
}
