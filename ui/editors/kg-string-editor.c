#include "editors/kg-string-editor.h"

#include "editors/kg-bitmap-editor.h"
#include "editors/kg-element-form.h"
#include "editors/kg-facts-card.h"
#include "editors/kg-offset-bar.h"
#include "kg-bytes.h"
#include "kg-cancellable.h"
#include "kg-label.h"
#include "kg-string.h"
#include "widgets/kg-format.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define PART_SIZE (256 * 1024)

struct _KgStringEditor
{
  KgEditor parent_instance;

  GtkStack *stack;
  GtkBox *content;
  AdwStatusPage *status;
  GtkWidget *load_button;
  KgFactsCard *facts;
  GtkWidget *count_button;
  GtkWidget *find_entry;
  GMenuModel *extra_items;
  KgOffsetBar *offset_bar;
  KgValueView *view;

  const char *type;
  GBytes *whole; /* What the server held when the view was set; NULL if it shows a part. */
  gint64 offset; /* Of the part. */
  gint64 match;  /* Where the last search ended, or -1. */
  gboolean opened;
  gboolean takes_any_size;
  gboolean may_fit; /* A part is being read only because the length is not known. */
  GCancellable *reading;
  GCancellable *finding;
};

G_DEFINE_FINAL_TYPE (KgStringEditor, kg_string_editor, KG_TYPE_EDITOR)

static void read_part (KgStringEditor *self, gint64 offset, gint64 size);

static KgKey *
get_key (KgStringEditor *self)
{
  return kg_editor_get_key (KG_EDITOR (self));
}

static gboolean
is_json (KgStringEditor *self)
{
  return g_strcmp0 (self->type, KG_JSON_TYPE) == 0;
}

static void
show_status (KgStringEditor *self, const char *title, const char *text, gboolean offers_load)
{
  g_autofree char *markup = kg_format_markup (text);

  adw_status_page_set_title (self->status, title);
  adw_status_page_set_description (self->status, markup);
  gtk_widget_set_visible (self->load_button, offers_load);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->status));
}

static void
counted_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  KgStringEditor *self = data;
  GArray *facts;

  if (kg_error_is_cancelled (error))
    return;

  g_clear_object (&self->reading);
  facts = kg_facts_new ();
  kg_facts_add_text (facts, _ ("Distinct Elements, Estimated"),
                     reply != NULL ? kg_format_count (kg_reply_get_integer (reply))
                                   : g_strdup (error->message));
  kg_facts_add_text (facts, _ ("Standard Error"), g_strdup ("0.81%"));
  kg_facts_card_set (self->facts, _ ("HyperLogLog"), facts);
}

/* With one key PFCOUNT stores its result in the value, and looking must change nothing. */
static void
count_elements (KgStringEditor *self)
{
  GBytes *name = kg_key_get_name (get_key (self));

  kg_database_send_async (kg_key_get_database (get_key (self)),
                          kg_request_new ("PFCOUNT", name, name, NULL),
                          kg_cancellable_renew (&self->reading), counted_cb, self);
}

static void
offer_bitmap (KgStringEditor *self, GBytes *start)
{
  KgBitmapGuess guess = is_json (self) ? KG_BITMAP_UNLIKELY : kg_string_guess_bitmap (start);

  if (guess != KG_BITMAP_UNLIKELY)
    kg_editor_set_companion (KG_EDITOR (self), KG_TYPE_BITMAP_EDITOR, guess == KG_BITMAP_LIKELY);
}

static void
show_part (KgStringEditor *self, KgStringPart *part)
{
  GBytes *name = kg_key_get_name (get_key (self));
  gboolean is_whole = kg_string_part_is_whole (part);
  gboolean is_counter = is_whole && kg_string_is_hyperloglog (part->bytes);

  self->offset = part->offset;
  kg_bytes_set (&self->whole, is_whole ? part->bytes : NULL);
  kg_value_view_set_origin (self->view, name, NULL);
  if (is_whole)
    kg_value_view_refresh (self->view, part->bytes);
  else
    kg_value_view_set_excerpt (self->view, part->bytes, part->offset);
  kg_offset_bar_set_window (self->offset_bar, part->offset, PART_SIZE, part->total);
  gtk_widget_set_visible (GTK_WIDGET (self->offset_bar), !is_whole);
  gtk_widget_set_visible (self->count_button, is_counter);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->content));
  kg_editor_set_access (KG_EDITOR (self),
                        is_whole && !is_counter ? KG_VALUE_EDITABLE : KG_VALUE_FIXED);

  if (is_counter)
    count_elements (self);
  else if (!is_whole)
    kg_facts_card_set (self->facts, _ ("Too large to edit, and shown in parts"), kg_facts_new ());
  else
    kg_facts_card_set_role (self->facts, kg_role_recognise (KG_KIND_STRING, name, NULL),
                            get_key (self), NULL);
  if (!self->opened)
    offer_bitmap (self, part->bytes);
  self->opened = TRUE;
}

static void
read_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgStringPart) part = kg_string_read_finish (result, &error);
  KgStringEditor *self = data;

  if (kg_error_is_cancelled (error))
    return;

  g_clear_object (&self->reading);
  if (kg_editor_get_modified (KG_EDITOR (self)))
    return;
  if (part == NULL)
    show_status (self, _ ("Could Not Read the Value"), error->message, FALSE);
  else if (self->may_fit && !kg_string_part_is_whole (part) && part->total <= KG_STRING_WHOLE_LIMIT)
    read_part (self, 0, KG_STRING_WHOLE_LIMIT);
  else if (g_bytes_get_size (part->bytes) > PART_SIZE && !kg_string_part_is_whole (part))
    read_part (self, 0, PART_SIZE);
  else
    show_part (self, part);
}

static void
read_part (KgStringEditor *self, gint64 offset, gint64 size)
{
  self->may_fit = FALSE;
  kg_string_read_async (get_key (self), offset, size, kg_cancellable_renew (&self->reading),
                        read_cb, self);
}

static void
kg_string_editor_reload (KgEditor *editor, gboolean after_write)
{
  KgStringEditor *self = KG_STRING_EDITOR (editor);
  KgKey *key = get_key (self);
  g_autofree char *size = g_format_size (kg_key_get_memory (key));
  g_autofree char *text = g_strdup_printf (_ ("It takes %s, and can only be read whole."), size);

  self->type = kg_kind_get_type (kg_key_get_kind (key));
  if (kg_editor_get_modified (editor))
    return;

  if (is_json (self) && kg_key_get_memory (key) > KG_STRING_WHOLE_LIMIT && !self->takes_any_size)
    show_status (self, _ ("Large Document"), text, TRUE);
  else if (kg_key_get_length (key) > KG_STRING_WHOLE_LIMIT)
    read_part (self, MIN (self->offset, kg_key_get_length (key) - 1), PART_SIZE);
  else if (!is_json (self) && kg_key_get_length (key) < 0
           && (kg_key_get_memory (key) < 0 || kg_key_get_memory (key) > KG_STRING_WHOLE_LIMIT))
    {
      read_part (self, self->offset, PART_SIZE);
      self->may_fit = TRUE;
    }
  else
    read_part (self, 0, KG_STRING_WHOLE_LIMIT);
}

static void
load_action (KgStringEditor *self)
{
  self->takes_any_size = TRUE;
  kg_key_load (get_key (self));
}

static void
moved_cb (KgStringEditor *self, gint64 offset)
{
  self->match = -1;
  read_part (self, offset, PART_SIZE);
}

static void
end_search (KgStringEditor *self)
{
  kg_cancellable_end (&self->finding);
  gtk_entry_set_progress_fraction (GTK_ENTRY (self->find_entry), 0);
}

static void
found_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  gint64 found = kg_string_find_finish (result, &error);
  KgStringEditor *self = data;

  if (kg_error_is_cancelled (error))
    return;

  end_search (self);
  if (error != NULL)
    kg_toast_error (GTK_WIDGET (self), error);
  else if (found < 0)
    kg_toast (GTK_WIDGET (self), "%s", _ ("Not found from here to the end"));
  else if (self->whole == NULL)
    read_part (self, self->match = found, PART_SIZE);
}

static void
searched_cb (gint64 offset, gint64 total, gpointer data)
{
  KgStringEditor *self = data;

  gtk_entry_set_progress_fraction (GTK_ENTRY (self->find_entry), (double) offset / MAX (total, 1));
}

static void
find_activated_cb (KgStringEditor *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) needle =
      kg_unescape (gtk_editable_get_text (GTK_EDITABLE (self->find_entry)), &error);

  if (needle == NULL)
    kg_toast_error (GTK_WIDGET (self), error);
  else if (g_bytes_get_size (needle) > 0)
    kg_string_find_async (get_key (self), needle, self->offset + (self->match == self->offset),
                          searched_cb, kg_cancellable_renew (&self->finding), found_cb, self);
}

static void
find_changed_cb (KgStringEditor *self)
{
  self->match = -1;
  end_search (self);
}

static void
count_action (KgStringEditor *self)
{
  kg_element_form_present (GTK_WIDGET (self), get_key (self), KG_SHAPE_HYPERLOGLOG, NULL, NULL);
}

static void
bitmap_action (KgStringEditor *self)
{
  kg_editor_set_companion (KG_EDITOR (self), KG_TYPE_BITMAP_EDITOR, TRUE);
}

static gboolean
kg_string_editor_is_busy (KgEditor *editor)
{
  return KG_STRING_EDITOR (editor)->reading != NULL;
}

static void
kg_string_editor_update (KgEditor *editor)
{
  gtk_widget_action_set_enabled (GTK_WIDGET (editor), "string.count",
                                 kg_editor_is_writable (editor));
  gtk_widget_action_set_enabled (GTK_WIDGET (editor), "string.bitmap",
                                 !is_json (KG_STRING_EDITOR (editor)));
}

static KgEdit *
kg_string_editor_make_edit (KgEditor *editor, GBytes *value, char **description, GError **error)
{
  KgStringEditor *self = KG_STRING_EDITOR (editor);
  GBytes *name = kg_key_get_name (get_key (self));
  KgEdit *edit;

  if (self->whole == NULL)
    return kg_refuse (error, _ ("Only a part of the value is shown."));

  edit = kg_edit_new (name, self->type);
  (is_json (self) ? kg_edit_change_json : kg_edit_change_string) (edit, self->whole, value);
  *description = kg_sentence_about (_ ("Saved “%s”"), name);
  return edit;
}

/* A value from a file may be too large for the view, which the reload then shows in parts. */
static void
kg_string_editor_saved (KgEditor *editor, GBytes *value)
{
  KgStringEditor *self = KG_STRING_EDITOR (editor);

  kg_cancellable_end (&self->reading);
  if (g_bytes_get_size (value) <= KG_STRING_WHOLE_LIMIT || is_json (self))
    show_part (self, &(KgStringPart){ value, 0, g_bytes_get_size (value) });
  else
    kg_value_view_revert (self->view);
  kg_key_load (get_key (self));
}

static KgRequest *
kg_string_editor_make_download (KgEditor *editor)
{
  KgStringEditor *self = KG_STRING_EDITOR (editor);

  return self->whole == NULL ? kg_request_new ("GET", kg_key_get_name (get_key (self)), NULL)
                             : NULL;
}

static void
kg_string_editor_dispose (GObject *object)
{
  KgStringEditor *self = KG_STRING_EDITOR (object);

  kg_cancellable_end (&self->reading);
  kg_cancellable_end (&self->finding);
  g_clear_pointer (&self->whole, g_bytes_unref);
  G_OBJECT_CLASS (kg_string_editor_parent_class)->dispose (object);
}

static gboolean
kg_string_editor_grab_focus (GtkWidget *widget)
{
  GtkWidget *view = GTK_WIDGET (KG_STRING_EDITOR (widget)->view);

  return gtk_widget_get_mapped (view) && gtk_widget_grab_focus (view);
}

static void
kg_string_editor_class_init (KgStringEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  KgEditorClass *editor_class = KG_EDITOR_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_string_editor_dispose;
  kg_keyboard_set_grab_focus (klass, kg_string_editor_grab_focus);
  editor_class->reload = kg_string_editor_reload;
  editor_class->is_busy = kg_string_editor_is_busy;
  editor_class->update = kg_string_editor_update;
  editor_class->make_edit = kg_string_editor_make_edit;
  editor_class->saved = kg_string_editor_saved;
  editor_class->make_download = kg_string_editor_make_download;

  g_type_ensure (KG_TYPE_FACTS_CARD);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/editors/kg-string-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, KgStringEditor, stack);
  gtk_widget_class_bind_template_child (widget_class, KgStringEditor, content);
  gtk_widget_class_bind_template_child (widget_class, KgStringEditor, status);
  gtk_widget_class_bind_template_child (widget_class, KgStringEditor, load_button);
  gtk_widget_class_bind_template_child (widget_class, KgStringEditor, facts);
  gtk_widget_class_bind_template_child (widget_class, KgStringEditor, count_button);
  gtk_widget_class_bind_template_child (widget_class, KgStringEditor, find_entry);
  gtk_widget_class_bind_template_child (widget_class, KgStringEditor, extra_items);
  gtk_widget_class_bind_template_callback (widget_class, find_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, find_changed_cb);
  KG_INSTALL_ACTION (widget_class, "string.load", load_action);
  KG_INSTALL_ACTION (widget_class, "string.count", count_action);
  KG_INSTALL_ACTION (widget_class, "string.bitmap", bitmap_action);
}

static void
kg_string_editor_init (KgStringEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->match = -1;
  self->view = kg_editor_make_value_view (KG_EDITOR (self), self->extra_items);
  self->offset_bar = KG_OFFSET_BAR (kg_offset_bar_new (_ ("Go to byte")));
  g_signal_connect_swapped (self->offset_bar, "moved", G_CALLBACK (moved_cb), self);
  gtk_box_append (GTK_BOX (self->offset_bar), self->find_entry);
  gtk_box_append (self->content, GTK_WIDGET (self->view));
  gtk_box_append (self->content, GTK_WIDGET (self->offset_bar));
  kg_editor_set_title (KG_EDITOR (self), _ ("Value"));
}
