#include "editors/value/kg-image-pane.h"

#include "kg-cancellable.h"
#include "widgets/kg-accessible.h"

#include <glib/gi18n.h>

struct _KgImagePane
{
  KgValuePane parent_instance;
  GtkPicture *picture;
  GBytes *shown;
  GCancellable *loading;
};

G_DEFINE_FINAL_TYPE (KgImagePane, kg_image_pane, KG_TYPE_VALUE_PANE)

static void
load_thread (GTask *task, gpointer source, gpointer bytes, GCancellable *cancellable)
{
  g_task_return_pointer (task, gdk_texture_new_from_bytes (bytes, NULL), g_object_unref);
}

static void
loaded_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GdkPaintable) texture = g_task_propagate_pointer (G_TASK (result), &error);
  KgImagePane *self = data;

  if (error != NULL)
    return;
  gtk_picture_set_paintable (self->picture, texture);
  if (texture == NULL)
    kg_value_pane_set_status (self, _ ("The image is damaged."));
}

static void
cancel (KgImagePane *self)
{
  kg_cancellable_end (&self->loading);
  g_clear_pointer (&self->shown, g_bytes_unref);
}

static void
kg_image_pane_update (KgValuePane *pane)
{
  KgImagePane *self = KG_IMAGE_PANE (pane);
  const KgLayer *layer =
      kg_chain_get_last (kg_decoded_value_get_chain (kg_value_pane_get_value (pane)));
  g_autoptr (GTask) task = NULL;

  if (self->shown == layer->output)
    return;
  cancel (self);
  self->shown = g_bytes_ref (layer->output);
  self->loading = g_cancellable_new ();
  kg_value_pane_set_status (self, layer->note);
  kg_accessible_set_name (self->picture, layer->note);
  task = g_task_new (NULL, self->loading, loaded_cb, self);
  g_task_set_task_data (task, g_bytes_ref (layer->output), (GDestroyNotify) g_bytes_unref);
  g_task_run_in_thread (task, load_thread);
}

static void
kg_image_pane_dispose (GObject *object)
{
  cancel (KG_IMAGE_PANE (object));
  G_OBJECT_CLASS (kg_image_pane_parent_class)->dispose (object);
}

static void
kg_image_pane_class_init (KgImagePaneClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kg_image_pane_dispose;
  KG_VALUE_PANE_CLASS (klass)->update = kg_image_pane_update;
}

static void
kg_image_pane_init (KgImagePane *self)
{
  GtkWidget *frame = g_object_new (GTK_TYPE_SCROLLED_WINDOW, NULL);

  self->picture = g_object_new (GTK_TYPE_PICTURE, "content-fit", GTK_CONTENT_FIT_SCALE_DOWN, NULL);
  gtk_scrolled_window_set_child (GTK_SCROLLED_WINDOW (frame), GTK_WIDGET (self->picture));
  kg_value_pane_set_content (self, frame, frame);
}
