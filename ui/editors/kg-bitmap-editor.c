#include "editors/kg-bitmap-editor.h"

#include "editors/kg-bit-grid.h"
#include "editors/kg-element-form.h"
#include "editors/kg-offset-bar.h"
#include "kg-bitmap.h"
#include "kg-cancellable.h"
#include "widgets/kg-format.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define PART_BITS 1024

struct _KgBitmapEditor
{
  KgEditor parent_instance;

  GtkBox *content;
  GtkLabel *count;
  GtkLabel *cursor;
  KgBitGrid *grid;
  KgOffsetBar *offset_bar;

  gint64 first;
  gint64 target; /* Where the cursor goes once its part is read, or -1. */
  GCancellable *reading;
  GCancellable *counting;
  GCancellable *finding;
};

G_DEFINE_FINAL_TYPE (KgBitmapEditor, kg_bitmap_editor, KG_TYPE_EDITOR)

static KgKey *
get_key (KgBitmapEditor *self)
{
  return kg_editor_get_key (KG_EDITOR (self));
}

static void
read_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgStringPart) part = kg_string_read_finish (result, &error);
  KgBitmapEditor *self = data;

  if (kg_error_is_cancelled (error))
    return;

  g_clear_object (&self->reading);
  if (part == NULL)
    {
      kg_toast_error (GTK_WIDGET (self), error);
      return;
    }

  kg_bit_grid_set_bits (self->grid, part->bytes, part->offset * 8);
  kg_offset_bar_set_window (self->offset_bar, part->offset * 8, PART_BITS, part->total * 8);
  if (self->target >= 0)
    kg_bit_grid_set_cursor (self->grid, self->target);
  self->target = -1;
}

static void
read_part (KgBitmapEditor *self)
{
  kg_string_read_async (get_key (self), self->first / 8, PART_BITS / 8,
                        kg_cancellable_renew (&self->reading), read_cb, self);
}

static void
move_to (KgBitmapEditor *self, gint64 offset)
{
  self->first = offset - offset % PART_BITS;
  self->target = offset;
  read_part (self);
}

static void
counted_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  gint64 n_set = kg_bitmap_count_finish (result, &error);
  g_autofree char *count = kg_format_count (MAX (n_set, 0));
  g_autofree char *text = g_strdup_printf (ngettext ("%s bit set", "%s bits set", n_set), count);
  KgBitmapEditor *self = data;

  if (kg_error_is_cancelled (error))
    return;

  g_clear_object (&self->counting);
  gtk_label_set_text (self->count, error != NULL ? error->message : text);
}

static void
kg_bitmap_editor_reload (KgEditor *editor, gboolean after_write)
{
  KgBitmapEditor *self = KG_BITMAP_EDITOR (editor);

  read_part (self);
  kg_bitmap_count_async (get_key (self), kg_cancellable_renew (&self->counting), counted_cb, self);
}

static void
found_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  gint64 offset = kg_bitmap_find_finish (result, &error);

  if (kg_error_is_cancelled (error))
    return;

  if (error != NULL)
    kg_toast_error (data, error);
  else if (offset < 0)
    kg_toast (data, "%s", _ ("No later bit is set"));
  else
    move_to (data, offset);
}

static void
next_action (KgBitmapEditor *self)
{
  kg_bitmap_find_async (get_key (self), kg_bit_grid_get_cursor (self->grid) + 1,
                        kg_cancellable_renew (&self->finding), found_cb, self);
}

static void
flip_action (KgBitmapEditor *self)
{
  gint64 offset = kg_bit_grid_get_cursor (self->grid);
  gboolean was_set = kg_bit_grid_get_bit (self->grid, offset);
  g_autofree char *number = kg_format_count (offset);
  KgEdit *edit = kg_edit_new (kg_key_get_name (get_key (self)), "string");

  kg_edit_change_bit (edit, offset, !was_set);
  kg_editor_commit (KG_EDITOR (self), edit,
                    g_strdup_printf (was_set ? _ ("Cleared bit %s") : _ ("Set bit %s"), number));
}

static void
add_action (KgBitmapEditor *self)
{
  kg_element_form_present (GTK_WIDGET (self), get_key (self), KG_SHAPE_BITMAP, NULL, NULL);
}

static void
toggled_cb (GtkWidget *self)
{
  gtk_widget_activate_action (self, "bitmap.flip", NULL);
}

static void
kg_bitmap_editor_update (KgEditor *editor)
{
  KgBitmapEditor *self = KG_BITMAP_EDITOR (editor);
  gint64 offset = kg_bit_grid_get_cursor (self->grid);
  g_autofree char *number = kg_format_count (MAX (offset, 0));
  g_autofree char *text =
      g_strdup_printf (_ ("Bit %s is %d"), number, kg_bit_grid_get_bit (self->grid, offset));

  gtk_label_set_text (self->cursor, offset >= 0 ? text : "");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->grid), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  text, -1);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "bitmap.add", kg_editor_is_writable (editor));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "bitmap.flip",
                                 offset >= 0 && kg_editor_is_writable (editor));
}

static gboolean
kg_bitmap_editor_is_busy (KgEditor *editor)
{
  return KG_BITMAP_EDITOR (editor)->reading != NULL || KG_BITMAP_EDITOR (editor)->counting != NULL;
}

static void
kg_bitmap_editor_dispose (GObject *object)
{
  KgBitmapEditor *self = KG_BITMAP_EDITOR (object);

  kg_cancellable_end (&self->reading);
  kg_cancellable_end (&self->counting);
  kg_cancellable_end (&self->finding);
  G_OBJECT_CLASS (kg_bitmap_editor_parent_class)->dispose (object);
}

static gboolean
kg_bitmap_editor_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (KG_BITMAP_EDITOR (widget)->grid));
}

static void
kg_bitmap_editor_class_init (KgBitmapEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_bitmap_editor_dispose;
  KG_EDITOR_CLASS (klass)->reload = kg_bitmap_editor_reload;
  kg_keyboard_set_grab_focus (klass, kg_bitmap_editor_grab_focus);
  KG_EDITOR_CLASS (klass)->update = kg_bitmap_editor_update;
  KG_EDITOR_CLASS (klass)->is_busy = kg_bitmap_editor_is_busy;

  g_type_ensure (KG_TYPE_BIT_GRID);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/editors/kg-bitmap-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, KgBitmapEditor, content);
  gtk_widget_class_bind_template_child (widget_class, KgBitmapEditor, count);
  gtk_widget_class_bind_template_child (widget_class, KgBitmapEditor, cursor);
  gtk_widget_class_bind_template_child (widget_class, KgBitmapEditor, grid);
  gtk_widget_class_bind_template_callback (widget_class, toggled_cb);
  gtk_widget_class_bind_template_callback (widget_class, kg_editor_update);
  KG_INSTALL_ACTION (widget_class, "bitmap.flip", flip_action);
  KG_INSTALL_ACTION (widget_class, "bitmap.next", next_action);
  KG_INSTALL_ACTION (widget_class, "bitmap.add", add_action);
}

static void
kg_bitmap_editor_init (KgBitmapEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  /* The grid scrolls to its cursor; the viewport would scroll to the grid's end. */
  gtk_viewport_set_scroll_to_focus (GTK_VIEWPORT (gtk_widget_get_parent (GTK_WIDGET (self->grid))),
                                    FALSE);
  self->target = -1;
  self->offset_bar = KG_OFFSET_BAR (kg_offset_bar_new (_ ("Go to bit")));
  g_signal_connect_swapped (self->offset_bar, "moved", G_CALLBACK (move_to), self);
  gtk_box_append (self->content, GTK_WIDGET (self->offset_bar));
  kg_editor_set_title (KG_EDITOR (self), _ ("Bitmap"));
}
