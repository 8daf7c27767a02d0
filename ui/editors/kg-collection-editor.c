#include "editors/kg-collection-editor-private.h"

#include "editors/kg-geo-editor.h"
#include "editors/kg-groups-editor.h"
#include "editors/kg-ticker.h"
#include "kg-cancellable.h"
#include "kg-geo.h"
#include "widgets/kg-format.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-modifiers.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define TAIL_INTERVAL_MS 400
#define TABLE_SHARE 0.52
#define ROW_HEIGHT 28

G_DEFINE_FINAL_TYPE (KgCollectionEditor, kg_collection_editor, KG_TYPE_EDITOR)

static KgKey *
get_key (KgCollectionEditor *self)
{
  return kg_editor_get_key (KG_EDITOR (self));
}

static gboolean
is_modified (KgCollectionEditor *self)
{
  return kg_editor_get_modified (KG_EDITOR (self));
}

static void
close_row (KgCollectionEditor *self, const char *message)
{
  kg_cancellable_end (&self->fetching);
  g_clear_object (&self->row);
  kg_element_pane_close (self->pane, message);
}

static void
fetched_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgElement) whole = kg_element_fetch_finish (result, &error);
  KgCollectionEditor *self = data;

  if (kg_error_is_cancelled (error))
    return;

  g_clear_object (&self->fetching);
  if (is_modified (self))
    return;
  if (whole == NULL)
    kg_element_pane_close (self->pane, error->message);
  else
    kg_element_pane_open (self->pane, get_key (self), &self->reading, whole);
}

static void
open_row (KgCollectionEditor *self, KgElement *row)
{
  gboolean is_another = self->row == NULL || !kg_element_is_same (self->row, row);

  g_set_object (&self->row, row);
  kg_cancellable_end (&self->fetching);
  if (!kg_element_is_cut (row))
    {
      kg_element_pane_open (self->pane, get_key (self), &self->reading, row);
      return;
    }

  if (is_another)
    kg_element_pane_close (self->pane, _ ("Loading…"));
  kg_element_fetch_async (row, get_key (self), kg_cancellable_renew (&self->fetching), fetched_cb,
                          self);
}

static void
open_selection (KgCollectionEditor *self)
{
  KgElement *row = kg_element_table_get_selected (self->table);
  guint n_selected = kg_element_table_count_selected (self->table);
  g_autofree char *count = kg_kind_format_length (self->reading.kind, n_selected);
  /* Translators: the placeholder is a count such as “3 fields”. */
  g_autofree char *message = g_strdup_printf (_ ("%s selected"), count);

  if (row == NULL)
    close_row (self, n_selected > 0 ? message : _ ("Select a row to see its value"));
  else if (row != self->row)
    open_row (self, row);
}

static gboolean
select_open_row (KgCollectionEditor *self)
{
  guint position = GTK_INVALID_LIST_POSITION;
  gboolean found = self->row != NULL && kg_elements_find (self->rows, self->row, &position);

  kg_element_table_select (self->table, position);
  return found;
}

static void
settled_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  KgCollectionEditor *self = KG_COLLECTION_EDITOR (source);
  g_autoptr (KgElement) wanted = data;
  guint position = GTK_INVALID_LIST_POSITION;

  if (!kg_editor_settle_finish (result) || self->rows == NULL)
    return;

  if (wanted != NULL)
    kg_elements_find (self->rows, wanted, &position);
  kg_element_table_select (self->table, position);
  open_selection (self);
}

/* The selection stays on a row with unsaved changes until the user has said what becomes of them.
 */
static void
selected_cb (KgCollectionEditor *self)
{
  KgElement *wanted = kg_element_table_get_selected (self->table);

  self->opens_first = FALSE;
  if (!is_modified (self))
    open_selection (self);
  else if (wanted == NULL || !kg_element_is_same (wanted, self->row))
    {
      kg_editor_settle_async (KG_EDITOR (self), settled_cb, wanted ? g_object_ref (wanted) : NULL);
      select_open_row (self);
    }
  kg_editor_update (KG_EDITOR (self));
}

/* A row that has changed on the server is a new object, which the table does not have selected. */
static void
follow_open_row (KgCollectionEditor *self)
{
  if (self->is_behind || kg_elements_is_reloading (self->rows))
    return;

  if (kg_element_table_count_selected (self->table) == 0 && !select_open_row (self)
      && self->opens_first && !is_modified (self))
    kg_element_table_select (self->table,
                             kg_elements_get (self->rows, 0) ? 0 : GTK_INVALID_LIST_POSITION);
  if (kg_elements_get (self->rows, 0) != NULL)
    self->opens_first = FALSE;
  if (!is_modified (self))
    open_selection (self);
}

static KgScoreStyle
guess_scores (KgCollectionEditor *self)
{
  KgElement *row;

  if (kg_geo_is_likely (self->rows))
    return KG_SCORE_POSITION;
  for (guint i = 0; i < 200 && (row = kg_elements_get (self->rows, i)) != NULL; i++)
    if (!kg_score_is_likely_time (kg_score_from_bytes (row->value)))
      return KG_SCORE_NUMBER;
  return KG_SCORE_TIME;
}

static void
count_down (gpointer widget)
{
  KgCollectionEditor *self = widget;

  kg_element_table_redraw (self->table, self->ttl_column);
}

static void
update_columns (KgCollectionEditor *self)
{
  KgReading old = self->reading;

  self->reading.has_ttls = kg_elements_have_deadlines (self->rows);
  self->reading.role = kg_elements_get_role (self->rows);
  self->reading.scores = kg_query_bar_get_scores (self->query_bar);
  if (!self->has_columns || old.role != self->reading.role || old.scores != self->reading.scores
      || old.has_ttls != self->reading.has_ttls)
    {
      self->ttl_column = kg_columns_install (self->table, self->rows, &self->reading);
      self->has_columns = TRUE;
      /* A row that is being fetched will be read in the new way when it comes. */
      if (self->row != NULL && self->fetching == NULL && !is_modified (self))
        open_row (self, self->row);
    }
  if (self->reading.kind == KG_KIND_ZSET)
    kg_editor_set_companion (
        KG_EDITOR (self),
        self->reading.scores == KG_SCORE_POSITION ? KG_TYPE_GEO_EDITOR : G_TYPE_NONE, FALSE);
  if (self->ttl_column == NULL)
    return;

  kg_ticker_set (self, count_down, 1000);
  count_down (self);
}

static char *
describe_progress (KgCollectionEditor *self)
{
  guint n_rows = g_list_model_get_n_items (G_LIST_MODEL (self->rows));
  g_autofree char *shown = kg_format_count (n_rows);
  g_autofree char *searched = kg_format_count (kg_elements_get_n_searched (self->rows));
  gint64 length = kg_key_get_length (get_key (self));
  g_autofree char *all = kg_kind_format_length (self->reading.kind, length < 0 ? n_rows : length);
  const char *filter = kg_query_bar_get_query (self->query_bar)->filter;

  if (kg_elements_get_error (self->rows) != NULL)
    return g_strdup (kg_elements_get_error (self->rows)->message);
  if (length < 0)
    return kg_elements_is_complete (self->rows) ? NULL : g_strdup_printf (_ ("%s so far"), all);
  if (kg_elements_is_complete (self->rows))
    return kg_query_bar_is_narrowed (self->query_bar)
               /* Translators: as in “3 of 1,000 fields match”. */
               ? g_strdup_printf (ngettext ("%s of %s matches", "%s of %s match", n_rows), shown,
                                  all)
               : NULL;
  if (filter != NULL && filter[0] != '\0')
    /* Translators: as in “3 found so far, in 200 of 1,000 fields”. */
    return g_strdup_printf (_ ("%s found so far, in %s of %s"), shown, searched, all);
  /* Translators: as in “200 of 1,000 fields; scroll for more”. */
  return n_rows > 0 ? g_strdup_printf (_ ("%s of %s; scroll for more"), shown, all) : NULL;
}

static void
update_status (KgCollectionEditor *self)
{
  g_autofree char *text = describe_progress (self);
  gboolean paused = kg_elements_get_paused (self->rows);
  gboolean narrowed = kg_query_bar_is_narrowed (self->query_bar);
  gboolean complete = kg_elements_is_complete (self->rows);

  gtk_label_set_text (self->status, text != NULL ? text : "");
  gtk_widget_set_visible (self->status_bar, text != NULL);
  gtk_button_set_label (self->pause_button, paused ? _ ("Continue") : _ ("Stop"));
  gtk_widget_set_visible (GTK_WIDGET (self->pause_button),
                          narrowed && !complete && (paused || kg_elements_is_busy (self->rows)));
  kg_element_table_set_placeholder (self->table, !complete  ? NULL
                                                 : narrowed ? _ ("Nothing matches")
                                                            : _ ("No entries"));
}

/* Left to itself, the divider would move with whatever the pane shows. It is set once, and a short
 * table leaves its spare room to the value. */
static void
divide (KgCollectionEditor *self)
{
  int height = gtk_widget_get_height (GTK_WIDGET (self->paned));
  guint n_rows = self->has_columns ? g_list_model_get_n_items (G_LIST_MODEL (self->rows)) : 0;

  if (self->is_divided || height == 0 || !self->has_columns)
    return;

  self->is_divided = TRUE;
  gtk_paned_set_position (self->paned, kg_elements_is_complete (self->rows) ? MIN (
                                           height * TABLE_SHARE, (MAX (n_rows, 3) + 3) * ROW_HEIGHT)
                                                                            : height * TABLE_SHARE);
}

static void
rows_changed_cb (KgCollectionEditor *self)
{
  KgElement *first = kg_elements_get (self->rows, 0);

  if (self->reading.kind == KG_KIND_ZSET && first != NULL
      && !kg_query_bar_is_narrowed (self->query_bar))
    kg_query_bar_suggest_scores (self->query_bar, guess_scores (self), first->value);
  if (first != NULL || kg_elements_is_complete (self->rows))
    update_columns (self);
  if (!kg_query_bar_is_narrowed (self->query_bar) && first != NULL)
    kg_facts_card_set_role (self->facts, self->reading.role, get_key (self),
                            G_LIST_MODEL (self->rows));
  update_status (self);
  divide (self);
  follow_open_row (self);
  kg_editor_update (KG_EDITOR (self));
}

static void
query_changed_cb (KgCollectionEditor *self)
{
  const KgQuery *query = kg_query_bar_get_query (self->query_bar);

  if (!query->reverse || query->min != NULL || query->max != NULL)
    gtk_toggle_button_set_active (self->tail_button, FALSE);
  self->opens_first = TRUE;
  kg_elements_set_query (self->rows, query);
  kg_element_table_fill (self->table);
}

static void
follow_tail (gpointer widget)
{
  KgCollectionEditor *self = widget;

  if (!kg_key_is_loading (get_key (self)))
    kg_key_load (get_key (self));
}

static void
tail_toggled_cb (KgCollectionEditor *self)
{
  gboolean active = gtk_toggle_button_get_active (self->tail_button);

  if (active)
    kg_query_bar_show_newest (self->query_bar);
  kg_ticker_set (self, follow_tail, active ? TAIL_INTERVAL_MS : 0);
}

static void
pane_changed_cb (KgCollectionEditor *self)
{
  kg_editor_set_access (KG_EDITOR (self), kg_element_pane_get_access (self->pane));
}

static void
begin (KgCollectionEditor *self)
{
  KgKind kind = kg_key_get_kind (get_key (self));

  self->reading.kind = kind;
  self->rows = kg_elements_new (get_key (self));
  g_signal_connect_object (self->rows, "changed", G_CALLBACK (rows_changed_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (get_key (self), "changed", G_CALLBACK (update_status), self,
                           G_CONNECT_SWAPPED);
  kg_query_bar_set_key (self->query_bar, get_key (self));
  kg_element_table_set_rows (self->table, G_LIST_MODEL (self->rows));
  gtk_widget_set_visible (GTK_WIDGET (self->tail_button), kind == KG_KIND_STREAM);
  gtk_widget_set_visible (self->trim_button, kind == KG_KIND_STREAM);
  kg_editor_set_title (KG_EDITOR (self), kind == KG_KIND_STREAM ? _ ("Entries") : _ ("Members"));
  if (kind == KG_KIND_STREAM)
    kg_editor_set_companion (KG_EDITOR (self), KG_TYPE_GROUPS_EDITOR, FALSE);
  query_changed_cb (self);
}

static void
kg_collection_editor_reload (KgEditor *editor, gboolean after_write)
{
  KgCollectionEditor *self = KG_COLLECTION_EDITOR (editor);

  self->is_behind = FALSE;
  if (self->rows == NULL)
    begin (self);
  else if (gtk_toggle_button_get_active (self->tail_button) && !after_write)
    kg_elements_catch_up (self->rows);
  else
    {
      kg_elements_reload (self->rows);
      /* The row cannot show a change beyond the start that it holds. */
      if (self->row != NULL && kg_element_is_cut (self->row) && !is_modified (self))
        open_row (self, self->row);
    }
}

static gboolean
kg_collection_editor_is_busy (KgEditor *editor)
{
  KgCollectionEditor *self = KG_COLLECTION_EDITOR (editor);

  return self->rows != NULL && (kg_elements_is_busy (self->rows) || self->fetching != NULL);
}

static void
kg_collection_editor_update (KgEditor *editor)
{
  KgCollectionEditor *self = KG_COLLECTION_EDITOR (editor);

  kg_element_pane_set_writable (self->pane, kg_editor_is_writable (editor));
  kg_collection_actions_update (self);
}

static gboolean
kg_collection_editor_has_changes (KgEditor *editor)
{
  return kg_element_pane_has_changes (KG_COLLECTION_EDITOR (editor)->pane);
}

static void
kg_collection_editor_revert (KgEditor *editor)
{
  kg_element_pane_revert (KG_COLLECTION_EDITOR (editor)->pane);
}

static KgEdit *
kg_collection_editor_make_edit (KgEditor *editor, GBytes *value, char **description, GError **error)
{
  KgCollectionEditor *self = KG_COLLECTION_EDITOR (editor);
  KgElement *open = kg_element_pane_get_element (self->pane);
  KgKind kind = self->reading.kind;

  g_clear_object (&self->saving);
  if (open == NULL)
    return kg_refuse (error, _ ("It has been deleted on the server."));
  if ((self->saving = kg_element_pane_dup_changed (self->pane, value, error)) == NULL)
    return NULL;

  *description = kind == KG_KIND_HASH
                     ? kg_sentence_about_field (_ ("Saved “%s”"), self->saving->name)
                 : kind == KG_KIND_LIST ? g_strdup (_ ("Saved the item"))
                                        : g_strdup (_ ("Saved the member"));
  return kg_element_new_change (open, kg_key_get_name (get_key (self)), kind, self->saving);
}

static void
kg_collection_editor_saved (KgEditor *editor, GBytes *value)
{
  KgCollectionEditor *self = KG_COLLECTION_EDITOR (editor);

  open_row (self, self->saving);
  self->is_behind = TRUE;
  kg_key_load (get_key (self));
}

static void
kg_collection_editor_dispose (GObject *object)
{
  KgCollectionEditor *self = KG_COLLECTION_EDITOR (object);

  kg_cancellable_end (&self->fetching);
  G_OBJECT_CLASS (kg_collection_editor_parent_class)->dispose (object);
  g_clear_object (&self->rows);
  g_clear_object (&self->row);
  g_clear_object (&self->saving);
}

static void
bind_template (GtkWidgetClass *widget_class)
{
  g_type_ensure (KG_TYPE_FACTS_CARD);
  g_type_ensure (KG_TYPE_QUERY_BAR);
  g_type_ensure (KG_TYPE_ELEMENT_TABLE);
  g_type_ensure (KG_TYPE_ELEMENT_PANE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/editors/kg-collection-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, KgCollectionEditor, facts);
  gtk_widget_class_bind_template_child (widget_class, KgCollectionEditor, query_bar);
  gtk_widget_class_bind_template_child (widget_class, KgCollectionEditor, tail_button);
  gtk_widget_class_bind_template_child (widget_class, KgCollectionEditor, trim_button);
  gtk_widget_class_bind_template_child (widget_class, KgCollectionEditor, paned);
  gtk_widget_class_bind_template_child (widget_class, KgCollectionEditor, table);
  gtk_widget_class_bind_template_child (widget_class, KgCollectionEditor, status_bar);
  gtk_widget_class_bind_template_child (widget_class, KgCollectionEditor, status);
  gtk_widget_class_bind_template_child (widget_class, KgCollectionEditor, pause_button);
  gtk_widget_class_bind_template_child (widget_class, KgCollectionEditor, pane);
  gtk_widget_class_bind_template_child (widget_class, KgCollectionEditor, row_menu);
  gtk_widget_class_bind_template_callback (widget_class, selected_cb);
  gtk_widget_class_bind_template_callback (widget_class, query_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, update_columns);
  gtk_widget_class_bind_template_callback (widget_class, tail_toggled_cb);
  gtk_widget_class_bind_template_callback (widget_class, pane_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, divide);
}

static gboolean
kg_collection_editor_grab_focus (GtkWidget *widget)
{
  GtkWidget *table = GTK_WIDGET (KG_COLLECTION_EDITOR (widget)->table);

  return gtk_widget_get_mapped (table) && gtk_widget_grab_focus (table);
}

static void
kg_collection_editor_class_init (KgCollectionEditorClass *klass)
{
  KgEditorClass *editor_class = KG_EDITOR_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_collection_editor_dispose;
  kg_keyboard_set_grab_focus (klass, kg_collection_editor_grab_focus);
  editor_class->reload = kg_collection_editor_reload;
  editor_class->is_busy = kg_collection_editor_is_busy;
  editor_class->update = kg_collection_editor_update;
  editor_class->has_changes = kg_collection_editor_has_changes;
  editor_class->revert = kg_collection_editor_revert;
  editor_class->make_edit = kg_collection_editor_make_edit;
  editor_class->saved = kg_collection_editor_saved;
  bind_template (GTK_WIDGET_CLASS (klass));
  kg_collection_actions_install (GTK_WIDGET_CLASS (klass));
}

static void
kg_collection_editor_init (KgCollectionEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  kg_add_primary_shortcut (self->table, GTK_PHASE_BUBBLE, GDK_KEY_z, "key.undo");
  kg_element_pane_set_view (self->pane, kg_editor_make_value_view (KG_EDITOR (self), NULL));
  kg_element_table_set_menu (self->table, self->row_menu);
}
