#include "editors/value/kg-hex-pane.h"

#include "editors/value/kg-byte-grid.h"
#include "editors/value/kg-value-clipboard.h"
#include "kg-label.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

struct _KgHexPane
{
  KgValuePane parent_instance;
  KgByteGrid *grid;
  GSignalGroup *draft_signals;
};

G_DEFINE_FINAL_TYPE (KgHexPane, kg_hex_pane, KG_TYPE_VALUE_PANE)

static KgDraft *
get_draft (KgHexPane *self)
{
  return kg_decoded_value_get_draft (kg_value_pane_get_value (self));
}

static gboolean
is_writable (KgHexPane *self)
{
  return kg_decoded_value_is_writable (kg_value_pane_get_value (self));
}

static guint
get_digits (KgHexPane *self)
{
  return kg_value_pane_get_view (self) == KG_VIEW_BITS ? 8 : 2;
}

/* Returns how many bytes are selected. */
static gsize
get_selection (KgHexPane *self, gsize *start)
{
  KgByteCursor cursor = kg_byte_grid_get_cursor (self->grid);

  *start = MIN (cursor.byte, cursor.anchor);
  return MIN (MAX (cursor.byte, cursor.anchor) + 1, kg_draft_get_size (get_draft (self))) - *start;
}

/* The byte at the cursor counts as selected only for deleting and copying. */
static gboolean
has_selection (KgHexPane *self)
{
  KgByteCursor cursor = kg_byte_grid_get_cursor (self->grid);

  return cursor.byte != cursor.anchor;
}

static void
put_cursor (KgHexPane *self, gsize byte)
{
  kg_byte_grid_set_cursor (
      self->grid,
      (KgByteCursor){ byte, byte, 0, kg_byte_grid_get_cursor (self->grid).in_characters });
}

static void
update_status (KgHexPane *self)
{
  KgByteCursor cursor = kg_byte_grid_get_cursor (self->grid);
  guint64 offset = kg_decoded_value_get_offset (kg_value_pane_get_value (self)) + cursor.byte;
  gboolean shows_bits = get_digits (self) == 8;
  gsize start;
  gsize length = get_selection (self, &start);
  g_autofree char *number = kg_format_count (length > 1   ? length
                                             : shows_bits ? 8 * offset + cursor.digit
                                                          : offset);
  g_autoptr (GString) status = g_string_new (NULL);

  if (length > 1)
    g_string_printf (status, ngettext ("%s byte selected", "%s bytes selected", length), number);
  else
    g_string_printf (status, shows_bits ? _ ("Bit %s") : _ ("Byte %s"), number);
  if (is_writable (self))
    g_string_append_printf (status, " · %s",
                            shows_bits ? _ ("Space flips the bit") : _ ("Type to overwrite"));
  kg_value_pane_set_status (self, status->str);
}

/* Editing */

/* Writes the bits of @mask in the byte at the cursor, which may be a new one at the end. */
static void
overwrite (KgHexPane *self, guint8 mask, guint8 bits)
{
  KgByteCursor cursor = kg_byte_grid_get_cursor (self->grid);
  KgDraft *draft = get_draft (self);
  gboolean exists = cursor.byte < kg_draft_get_size (draft);
  guint8 byte = (exists ? kg_draft_get_data (draft)[cursor.byte] & ~mask : 0) | (bits & mask);

  kg_draft_splice (draft, cursor.byte, exists, &byte, 1, FALSE);
  cursor.anchor = cursor.byte;
  kg_byte_grid_set_cursor (self->grid, cursor);
}

static gboolean
key_pressed_cb (KgHexPane *self, guint key, guint code, GdkModifierType modifiers)
{
  KgByteCursor cursor = kg_byte_grid_get_cursor (self->grid);
  KgDraft *draft = get_draft (self);
  gunichar c = gdk_keyval_to_unicode (key);
  guint width = 8 / get_digits (self);
  guint shift = 8 - width * (cursor.digit + 1);
  guint8 mask = ((1 << width) - 1) << shift;

  if (!is_writable (self) || (modifiers & (GDK_CONTROL_MASK | GDK_META_MASK | GDK_ALT_MASK))
      || c < ' ' || c > '~')
    return FALSE;
  if (c == ' ' && width == 1 && !cursor.in_characters)
    {
      overwrite (self, mask,
                 cursor.byte < kg_draft_get_size (draft) ? ~kg_draft_get_data (draft)[cursor.byte]
                                                         : mask);
      return TRUE;
    }
  if (cursor.in_characters)
    overwrite (self, 0xff, c);
  else if (g_ascii_isxdigit (c) && g_ascii_xdigit_value (c) < 1 << width)
    overwrite (self, mask, g_ascii_xdigit_value (c) << shift);
  else
    return FALSE;
  kg_byte_grid_step (self->grid, 1);
  return TRUE;
}

static void
insert_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  KgHexPane *self = KG_HEX_PANE (widget);
  gsize byte = kg_byte_grid_get_cursor (self->grid).byte;

  kg_draft_splice (get_draft (self), byte, 0, "", 1, FALSE);
  put_cursor (self, byte);
}

static void
delete_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  KgHexPane *self = KG_HEX_PANE (widget);
  gsize start;
  gsize length = get_selection (self, &start);

  if (g_str_equal (name, "bytes.backspace") && !has_selection (self))
    {
      length = MIN (start, 1);
      start -= length;
    }
  kg_draft_splice (get_draft (self), start, length, NULL, 0, FALSE);
}

static void
select_all_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  KgHexPane *self = KG_HEX_PANE (widget);

  kg_byte_grid_set_cursor (self->grid,
                           (KgByteCursor){ .anchor = kg_draft_get_size (get_draft (self)) });
}

static void
copy_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  gsize start;
  gsize length = get_selection (KG_HEX_PANE (widget), &start);
  const guint8 *data = kg_draft_get_data (get_draft (KG_HEX_PANE (widget))) + start;
  g_autoptr (GBytes) bytes = g_bytes_new (data, length);
  g_autofree char *text = kg_format_hex (data, length);

  kg_value_clipboard_set (widget, text, bytes, kg_value_pane_get_view (widget));
}

static void
pasted_cb (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (KgHexPane) self = data;
  g_autofree char *text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
  g_autoptr (GBytes) bytes = NULL;
  gsize start, length;

  if (text == NULL || gtk_widget_get_root (data) == NULL || !is_writable (self))
    return;
  length = get_selection (self, &start);
  bytes = kg_value_clipboard_dup_bytes (data, kg_value_pane_get_view (self));
  if (bytes == NULL)
    bytes = kg_byte_grid_get_cursor (self->grid).in_characters ? g_bytes_new (text, strlen (text))
                                                               : kg_parse_hex (text);
  if (bytes == NULL)
    kg_toast (data, _ ("Only pairs of hex digits, such as AC ED, can be pasted here"));
  else
    kg_draft_splice (get_draft (self), start, has_selection (self) ? length : 0,
                     g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), FALSE);
}

static void
paste_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (widget), NULL, pasted_cb,
                                 g_object_ref (widget));
}

/* The pane */

static void
draft_changed_cb (KgHexPane *self)
{
  put_cursor (self, kg_draft_get_cursor (get_draft (self)));
}

static void
kg_hex_pane_update (KgValuePane *pane)
{
  static const char *const editing[] = { "bytes.insert", "bytes.delete", "bytes.backspace",
                                         "bytes.paste" };
  KgHexPane *self = KG_HEX_PANE (pane);

  g_signal_group_set_target (self->draft_signals, get_draft (self));
  kg_byte_grid_show (self->grid, get_draft (self), get_digits (self),
                     kg_decoded_value_get_offset (kg_value_pane_get_value (pane)),
                     kg_decoded_value_get_keeps_place (kg_value_pane_get_value (pane)));
  for (guint i = 0; i < G_N_ELEMENTS (editing); i++)
    gtk_widget_action_set_enabled (GTK_WIDGET (self), editing[i], is_writable (self));
  update_status (self);
}

static void
kg_hex_pane_reveal (KgValuePane *pane, const KgMatch *match)
{
  kg_byte_grid_set_cursor (KG_HEX_PANE (pane)->grid,
                           (KgByteCursor){ match->start + match->length - 1, match->start });
}

static void
kg_hex_pane_dispose (GObject *object)
{
  g_clear_object (&KG_HEX_PANE (object)->draft_signals);
  G_OBJECT_CLASS (kg_hex_pane_parent_class)->dispose (object);
}

static void
add_action (GtkWidgetClass *klass,
            const char *name,
            GtkWidgetActionActivateFunc activate,
            guint key,
            GdkModifierType modifiers)
{
  gtk_widget_class_install_action (klass, name, NULL, activate);
  gtk_widget_class_add_binding_action (klass, key, modifiers, name, NULL);
}

static void
kg_hex_pane_class_init (KgHexPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_hex_pane_dispose;
  KG_VALUE_PANE_CLASS (klass)->update = kg_hex_pane_update;
  KG_VALUE_PANE_CLASS (klass)->reveal = kg_hex_pane_reveal;
  add_action (widget_class, "bytes.insert", insert_action, GDK_KEY_Insert, 0);
  add_action (widget_class, "bytes.delete", delete_action, GDK_KEY_Delete, 0);
  add_action (widget_class, "bytes.backspace", delete_action, GDK_KEY_BackSpace, 0);
  add_action (widget_class, "bytes.select-all", select_all_action, GDK_KEY_a, KG_PRIMARY_MASK);
  add_action (widget_class, "bytes.copy", copy_action, GDK_KEY_c, KG_PRIMARY_MASK);
  add_action (widget_class, "bytes.paste", paste_action, GDK_KEY_v, KG_PRIMARY_MASK);
}

static void
kg_hex_pane_init (KgHexPane *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->draft_signals = g_signal_group_new (KG_TYPE_DRAFT);
  g_signal_group_connect_swapped (self->draft_signals, "changed", G_CALLBACK (draft_changed_cb),
                                  self);
  self->grid = g_object_new (KG_TYPE_BYTE_GRID, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->grid), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Bytes"), -1);
  g_signal_connect_swapped (self->grid, "moved", G_CALLBACK (update_status), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (key_pressed_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self->grid), keys);
  kg_value_pane_set_content (self,
                             g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->grid, NULL),
                             GTK_WIDGET (self->grid));
  kg_value_pane_add_button (self, "list-add-symbolic", _ ("Insert Byte"), "bytes.insert");
  kg_value_pane_add_button (self, "list-remove-symbolic", _ ("Delete Selected Bytes"),
                            "bytes.delete");
}
