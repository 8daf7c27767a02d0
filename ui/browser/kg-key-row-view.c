#include "browser/kg-key-row-view.h"

#include "kg-label.h"
#include "widgets/kg-accessible.h"
#include "widgets/kg-format.h"
#include "widgets/kg-type-badge.h"

#include <glib/gi18n.h>

#define INDENT 14
#define MAX_INDENTS 8
#define MAX_LABEL_CHARS 160

struct _KgKeyRowView
{
  GtkBox parent_instance;

  GtkWidget *content;
  GtkWidget *arrow;
  GtkWidget *badge;
  GtkWidget *name;
  GtkWidget *java_mark;
  GtkWidget *note;
};

G_DEFINE_FINAL_TYPE (KgKeyRowView, kg_key_row_view, GTK_TYPE_BOX)

static GtkWidget *
add (KgKeyRowView *self, GtkWidget *widget, const char *style)
{
  gtk_widget_add_css_class (widget, style);
  gtk_box_append (GTK_BOX (self->content), widget);
  return widget;
}

static void
build (KgKeyRowView *self)
{
  self->content = g_object_new (GTK_TYPE_BOX, "spacing", 6, "hexpand", TRUE, NULL);
  gtk_box_append (GTK_BOX (self), self->content);
  self->arrow = add (self, gtk_image_new (), "key-arrow");
  self->badge = add (self, kg_type_badge_new (), "key-badge");
  self->name = add (self,
                    g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                                  PANGO_ELLIPSIZE_MIDDLE, "single-line-mode", TRUE, NULL),
                    "key-name");
  self->java_mark = add (self,
                         g_object_new (GTK_TYPE_LABEL, "label", "Java", "valign", GTK_ALIGN_CENTER,
                                       "tooltip-text", _ ("The name is JDK-serialised"), NULL),
                         "key-mark");
  self->note = add (self, gtk_label_new (NULL), "key-note");
}

static void
set_text (GtkWidget *label, const char *text)
{
  /* Setting the same text would still lay the label out again. */
  if (!g_str_equal (gtk_label_get_text (GTK_LABEL (label)), text))
    gtk_label_set_text (GTK_LABEL (label), text);
}

static void
show_row (KgKeyRowView *self, const KgKeyRow *row, const char *note)
{
  g_autofree char *label = kg_label_new (row->name->text + row->label_start,
                                         row->label_end - row->label_start, MAX_LABEL_CHARS);

  if (self->content == NULL)
    build (self);
  gtk_widget_set_visible (self->content, TRUE);
  gtk_widget_set_margin_start (self->content, (int) MIN (row->depth, MAX_INDENTS) * INDENT);
  gtk_widget_set_visible (self->arrow, row->is_folder);
  gtk_widget_set_visible (self->badge, !row->is_folder);
  gtk_widget_set_visible (self->java_mark, !row->is_folder && row->name->serialised);
  gtk_widget_set_visible (self->note, note != NULL);
  set_text (self->name, row->name->length > 0 ? label : _ ("(empty name)"));
  set_text (self->note, note != NULL ? note : "");
}

void
kg_key_row_view_show_folder (KgKeyRowView *self, const KgKeyRow *row)
{
  g_autofree char *count = kg_format_count (row->count);
  const char *icon = row->is_open ? "pan-down-symbolic" : "pan-end-symbolic";
  GtkWidget *list_row = gtk_widget_get_parent (GTK_WIDGET (self));

  show_row (self, row, count);
  if (g_strcmp0 (gtk_image_get_icon_name (GTK_IMAGE (self->arrow)), icon) != 0)
    gtk_image_set_from_icon_name (GTK_IMAGE (self->arrow), icon);
  gtk_widget_remove_css_class (self->note, "ttl");
  gtk_accessible_update_state (GTK_ACCESSIBLE (list_row), GTK_ACCESSIBLE_STATE_EXPANDED,
                               row->is_open, -1);
  kg_accessible_refresh_row (list_row);
}

void
kg_key_row_view_show_key (KgKeyRowView *self, const KgKeyRow *row, const KgKeyDetail *detail)
{
  GtkWidget *list_row = gtk_widget_get_parent (GTK_WIDGET (self));
  g_autofree char *ttl = NULL;

  if (detail->deadline != 0)
    ttl = kg_format_ttl ((detail->deadline - g_get_monotonic_time ()) / 1000);
  show_row (self, row, ttl);
  kg_type_badge_set_key_type (KG_TYPE_BADGE (self->badge), detail->type);
  gtk_widget_add_css_class (self->note, "ttl");
  gtk_accessible_reset_state (GTK_ACCESSIBLE (list_row), GTK_ACCESSIBLE_STATE_EXPANDED);
  kg_accessible_refresh_row (list_row);
}

void
kg_key_row_view_clear (KgKeyRowView *self)
{
  if (self->content != NULL)
    gtk_widget_set_visible (self->content, FALSE);
}

static void
kg_key_row_view_class_init (KgKeyRowViewClass *klass)
{
}

static void
kg_key_row_view_init (KgKeyRowView *self)
{
  gtk_widget_set_size_request (GTK_WIDGET (self), -1, KG_KEY_ROW_HEIGHT);
}

GtkWidget *
kg_key_row_view_new (void)
{
  return g_object_new (KG_TYPE_KEY_ROW_VIEW, NULL);
}
