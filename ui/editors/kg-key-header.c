#include "editors/kg-key-header.h"

#include "editors/kg-columns.h"
#include "editors/kg-ticker.h"
#include "editors/kg-timeline.h"
#include "kg-label.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toolkit.h"
#include "widgets/kg-type-badge.h"

#include <glib/gi18n.h>

#define NAME_LENGTH 400

struct _KgKeyHeader
{
  AdwBin parent_instance;

  KgTypeBadge *badge;
  GtkLabel *name;
  GtkWidget *java_mark;
  GtkLabel *ttl;
  GtkWidget *ttl_button;
  GtkWidget *timeline_button;
  GtkLabel *summary;
  GtkStackSwitcher *switcher;

  KgKey *key;
  GListModel *views;
  int auto_refresh;
};

G_DEFINE_FINAL_TYPE (KgKeyHeader, kg_key_header, ADW_TYPE_BIN)

static void
show_ttl (gpointer widget)
{
  KgKeyHeader *self = widget;
  gint64 ttl = kg_key_get_ttl (self->key);
  g_autofree char *left = ttl >= 0 ? kg_format_ttl (ttl) : NULL;
  g_autofree char *text = left != NULL ? g_strdup_printf (_ ("TTL %s"), left) : NULL;

  gtk_label_set_text (self->ttl, text != NULL ? text : _ ("No TTL"));
  kg_ticker_set (self, show_ttl, ttl >= 0 ? 1000 : 0);
}

/* The server tells whether the key has really expired, or has been given more time. Its answer
 * could take the value away from under a dialog that edits it. */
static void
check_expiry (gpointer widget)
{
  KgKeyHeader *self = widget;

  if (kg_key_get_ttl (self->key) == 0 && !kg_key_is_loading (self->key) && !kg_has_dialog (widget))
    kg_key_load (self->key);
}

/* Takes @part. */
static void
append_part (GString *text, char *part)
{
  g_string_append (g_string_append (text, text->len > 0 ? " · " : ""), part);
  g_free (part);
}

static void
show_summary (KgKeyHeader *self)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *memory = g_format_size (kg_key_get_memory (self->key));

  if (kg_key_get_length (self->key) >= 0)
    append_part (
        text, kg_kind_format_length (kg_key_get_kind (self->key), kg_key_get_length (self->key)));
  if (kg_key_get_memory (self->key) >= 0)
    append_part (text, g_strdup_printf (_ ("%s in memory"), memory));
  if (self->auto_refresh > 0)
    append_part (text, g_strdup_printf (_ ("refreshed every %d s"), self->auto_refresh));
  gtk_label_set_text (self->summary, text->str);
}

static void
key_changed_cb (KgKeyHeader *self)
{
  gsize size;
  const char *data = g_bytes_get_data (kg_key_get_name (self->key), &size);
  gboolean exists = kg_key_get_kind (self->key) != KG_KIND_NONE, serialised;
  g_autofree char *name = kg_label_for_key (data, size, NAME_LENGTH, &serialised);

  gtk_label_set_text (self->name, name);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->name), name);
  gtk_widget_set_visible (self->java_mark, serialised);
  kg_type_badge_set_key_type (self->badge, exists ? kg_key_get_type_name (self->key) : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->badge), exists);
  gtk_widget_set_visible (self->ttl_button, exists);
  gtk_widget_set_visible (self->timeline_button,
                          kg_session_can (kg_key_get_session (self->key), KG_TIMELINE_COMMAND));
  show_ttl (self);
  show_summary (self);
  kg_ticker_set (self, check_expiry, kg_key_get_ttl (self->key) >= 0 ? 1000 : 0);
}

static void
views_changed_cb (KgKeyHeader *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->switcher), g_list_model_get_n_items (self->views) > 1);
}

void
kg_key_header_set_key (KgKeyHeader *self, KgKey *key, GtkStack *views)
{
  self->key = g_object_ref (key);
  self->views = G_LIST_MODEL (gtk_stack_get_pages (views));
  gtk_stack_switcher_set_stack (self->switcher, views);
  g_signal_connect_object (key, "changed", G_CALLBACK (key_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->views, "items-changed", G_CALLBACK (views_changed_cb), self,
                           G_CONNECT_SWAPPED);
  key_changed_cb (self);
}

void
kg_key_header_show_auto_refresh (KgKeyHeader *self, int interval)
{
  self->auto_refresh = interval;
  show_summary (self);
}

static void
kg_key_header_dispose (GObject *object)
{
  G_OBJECT_CLASS (kg_key_header_parent_class)->dispose (object);
  g_clear_object (&KG_KEY_HEADER (object)->key);
  g_clear_object (&KG_KEY_HEADER (object)->views);
}

static void
kg_key_header_class_init (KgKeyHeaderClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_key_header_dispose;
  g_type_ensure (KG_TYPE_TYPE_BADGE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/editors/kg-key-header.ui");
  gtk_widget_class_bind_template_child (widget_class, KgKeyHeader, badge);
  gtk_widget_class_bind_template_child (widget_class, KgKeyHeader, name);
  gtk_widget_class_bind_template_child (widget_class, KgKeyHeader, java_mark);
  gtk_widget_class_bind_template_child (widget_class, KgKeyHeader, ttl);
  gtk_widget_class_bind_template_child (widget_class, KgKeyHeader, ttl_button);
  gtk_widget_class_bind_template_child (widget_class, KgKeyHeader, timeline_button);
  gtk_widget_class_bind_template_child (widget_class, KgKeyHeader, summary);
  gtk_widget_class_bind_template_child (widget_class, KgKeyHeader, switcher);
}

static void
kg_key_header_init (KgKeyHeader *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
