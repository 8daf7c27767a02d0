#include "editors/value/kg-value-view.h"

#include "kg-codec-error.h"
#include "kg-label.h"

#include <glib/gi18n.h>

struct _KgValueView
{
  AdwBin parent_instance;
  GtkWidget *bar;
  GtkWidget *text;
  GtkTextBuffer *buffer;
  GBytes *bytes;
  gboolean excerpt;
  gboolean editable;
};

G_DEFINE_FINAL_TYPE (KgValueView, kg_value_view, ADW_TYPE_BIN)

enum
{
  PROP_MODIFIED = 1,
  PROP_BUSY,
  PROP_EDITABLE
};

static void
show (KgValueView *self, GBytes *bytes, gboolean excerpt)
{
  g_autoptr (GBytes) old = self->bytes;
  g_autofree char *text = kg_escape (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  self->bytes = g_bytes_ref (bytes);
  self->excerpt = excerpt;
  gtk_text_buffer_set_text (self->buffer, text, -1);
  gtk_text_buffer_set_modified (self->buffer, FALSE);
  kg_value_view_set_editable (self, self->editable);
}

void
kg_value_view_set_bytes (KgValueView *self, GBytes *bytes)
{
  show (self, bytes, FALSE);
}
void
kg_value_view_set_excerpt (KgValueView *self, GBytes *bytes, guint64 offset)
{
  show (self, bytes, TRUE);
}
void
kg_value_view_set_origin (KgValueView *self, GBytes *key, GBytes *field)
{
}
void
kg_value_view_revert (KgValueView *self)
{
  show (self, self->bytes, self->excerpt);
}
gboolean
kg_value_view_get_modified (KgValueView *self)
{
  return gtk_text_buffer_get_modified (self->buffer);
}
gboolean
kg_value_view_get_busy (KgValueView *self)
{
  return FALSE;
}
void
kg_value_view_add_action (KgValueView *self, GtkWidget *widget)
{
  gtk_box_append (GTK_BOX (self->bar), widget);
}

GBytes *
kg_value_view_dup_bytes (KgValueView *self, GError **error)
{
  g_autofree char *text = NULL;

  if (self->excerpt)
    {
      g_set_error (error, KG_CODEC_ERROR, KG_CODEC_ERROR_READ_ONLY,
                   _("Only a part of the value is loaded."));
      return NULL;
    }
  g_object_get (self->buffer, "text", &text, NULL);
  return kg_unescape (text, error);
}

void
kg_value_view_dup_bytes_async (KgValueView *self,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  GError *error = NULL;
  GBytes *bytes = kg_value_view_dup_bytes (self, &error);

  if (bytes == NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, bytes, (GDestroyNotify) g_bytes_unref);
}

GBytes *
kg_value_view_dup_bytes_finish (KgValueView *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
kg_value_view_set_editable (KgValueView *self, gboolean editable)
{
  self->editable = editable;
  gtk_text_view_set_editable (GTK_TEXT_VIEW (self->text), editable && !self->excerpt);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  KgValueView *self = KG_VALUE_VIEW (object);

  g_value_set_boolean (value, id == PROP_EDITABLE
                                  ? self->editable
                                  : id == PROP_MODIFIED && kg_value_view_get_modified (self));
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  kg_value_view_set_editable (KG_VALUE_VIEW (object), g_value_get_boolean (value));
}

static void
finalize (GObject *object)
{
  g_bytes_unref (KG_VALUE_VIEW (object)->bytes);
  G_OBJECT_CLASS (kg_value_view_parent_class)->finalize (object);
}

static void
kg_value_view_class_init (KgValueViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = get_property;
  object_class->set_property = set_property;
  object_class->finalize = finalize;
  g_object_class_install_property (
      object_class, PROP_MODIFIED,
      g_param_spec_boolean ("modified", NULL, NULL, FALSE, G_PARAM_READABLE));
  g_object_class_install_property (
      object_class, PROP_BUSY, g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE));
  g_object_class_install_property (
      object_class, PROP_EDITABLE,
      g_param_spec_boolean ("editable", NULL, NULL, TRUE, G_PARAM_READWRITE));
}

static void
modified_cb (GObject *self)
{
  g_object_notify (self, "modified");
}

static void
kg_value_view_init (KgValueView *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->bytes = g_bytes_new (NULL, 0);
  self->editable = TRUE;
  self->bar = g_object_new (GTK_TYPE_BOX, "halign", GTK_ALIGN_END, "spacing", 6, NULL);
  self->text =
      g_object_new (GTK_TYPE_TEXT_VIEW, "monospace", TRUE, "wrap-mode", GTK_WRAP_CHAR, NULL);
  self->buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->text));
  g_signal_connect_object (self->buffer, "modified-changed", G_CALLBACK (modified_cb), self,
                           G_CONNECT_SWAPPED);
  gtk_box_append (GTK_BOX (box), self->bar);
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->text,
                                               "vexpand", TRUE, NULL));
  adw_bin_set_child (ADW_BIN (self), box);
}

GtkWidget *
kg_value_view_new (void)
{
  return g_object_new (KG_TYPE_VALUE_VIEW, NULL);
}
