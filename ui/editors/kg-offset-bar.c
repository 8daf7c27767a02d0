#include "editors/kg-offset-bar.h"

#include "kg-range.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

struct _KgOffsetBar
{
  GtkBox parent_instance;

  GtkWidget *previous;
  GtkWidget *next;
  GtkEntry *entry;
  GtkLabel *label;
  gint64 offset;
  gint64 size;
  gint64 total;
};

G_DEFINE_FINAL_TYPE (KgOffsetBar, kg_offset_bar, GTK_TYPE_BOX)

static guint moved_signal;

static void
move (KgOffsetBar *self, gint64 offset)
{
  g_signal_emit (self, moved_signal, 0, CLAMP (offset, 0, MAX (self->total - 1, 0)));
}

static void
step_cb (GtkWidget *button, KgOffsetBar *self)
{
  move (self, self->offset + (button == self->next ? self->size : -self->size));
}

/* A negative offset counts from the end, as in GETRANGE. */
static void
entry_activated_cb (KgOffsetBar *self)
{
  g_autoptr (GError) error = NULL;
  gint64 offset;

  if (kg_integer_parse (gtk_editable_get_text (GTK_EDITABLE (self->entry)), &offset, &error))
    move (self, offset < 0 ? self->total + offset : offset);
  else
    kg_toast_error (GTK_WIDGET (self), error);
}

void
kg_offset_bar_set_window (KgOffsetBar *self, gint64 offset, gint64 size, gint64 total)
{
  g_autofree char *first = kg_format_count (offset);
  g_autofree char *last = kg_format_count (MAX (MIN (offset + size, total) - 1, offset));
  g_autofree char *all = kg_format_count (total);
  /* Translators: the offsets that are shown, as in “0–4,095 of 1,000,000”. */
  g_autofree char *text = g_strdup_printf (_ ("%s–%s of %s"), first, last, all);

  self->offset = offset;
  self->size = size;
  self->total = total;
  gtk_label_set_text (self->label, text);
  gtk_widget_set_sensitive (self->previous, offset > 0);
  gtk_widget_set_sensitive (self->next, offset + size < total);
}

static GtkWidget *
add_button (KgOffsetBar *self, const char *icon, const char *name)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_signal_connect (button, "clicked", G_CALLBACK (step_cb), self);
  gtk_box_append (GTK_BOX (self), button);
  return button;
}

static void
kg_offset_bar_class_init (KgOffsetBarClass *klass)
{
  moved_signal = g_signal_new ("moved", KG_TYPE_OFFSET_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, G_TYPE_INT64);
}

static void
kg_offset_bar_init (KgOffsetBar *self)
{
  self->previous = add_button (self, "go-previous-symbolic", _ ("Previous Part"));
  self->next = add_button (self, "go-next-symbolic", _ ("Next Part"));
  self->entry = g_object_new (GTK_TYPE_ENTRY, "width-chars", 9, "max-width-chars", 9, NULL);
  self->label = g_object_new (GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", 0.0, "ellipsize",
                              PANGO_ELLIPSIZE_END, NULL);
  g_signal_connect_swapped (self->entry, "activate", G_CALLBACK (entry_activated_cb), self);
  gtk_widget_add_css_class (GTK_WIDGET (self->label), "dim-label");
  gtk_widget_add_css_class (GTK_WIDGET (self->label), "caption");
  gtk_widget_add_css_class (GTK_WIDGET (self), "toolbar");
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->entry));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->label));
}

GtkWidget *
kg_offset_bar_new (const char *placeholder)
{
  KgOffsetBar *self = g_object_new (KG_TYPE_OFFSET_BAR, NULL);

  gtk_entry_set_placeholder_text (self->entry, placeholder);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  placeholder, -1);
  return GTK_WIDGET (self);
}
