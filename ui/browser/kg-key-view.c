#include "browser/kg-key-view.h"

#include "browser/kg-key-row-view.h"
#include "widgets/kg-accessible.h"
#include "widgets/kg-keyboard.h"

#include <glib/gi18n.h>

#define SPARE_ROWS 8
#define CHOICE_DELAY_MS 120
#define REVEAL_PATIENCE (5 * G_TIME_SPAN_SECOND)

struct _KgKeyView
{
  AdwBin parent_instance;

  GtkWidget *list;
  GtkAdjustment *adjustment;
  KgKeyRows *rows;
  KgKeyTree *tree;
  KgKeyDetails *details;

  GHashTable *items; /* The GtkListItems that are bound. */
  guint first_in_sight;
  guint fill_idle;
  guint tick_timer;

  gboolean is_selecting; /* The selection is changing, and not by the user's wish to see a key. */
  gboolean owes_menu;
  guint choice_timer;
  GBytes *revealed;
  gint64 revealed_at;
  gboolean owes_scroll; /* To the selected row, once the list has been laid out. */
};

G_DEFINE_FINAL_TYPE (KgKeyView, kg_key_view, ADW_TYPE_BIN)

static guint key_chosen_signal;
static guint menu_wanted_signal;

static void queue_fill (KgKeyView *self);

/* Returns the deadline that the row shows, or 0. */
static gint64
fill_item (KgKeyView *self, GtkListItem *item)
{
  KgKeyRowView *view = KG_KEY_ROW_VIEW (gtk_list_item_get_child (item));
  guint position = gtk_list_item_get_position (item);
  guint n_in_sight = (guint) (gtk_adjustment_get_page_size (self->adjustment) / KG_KEY_ROW_HEIGHT);
  g_autoptr (GBytes) key = NULL;
  const KgKeyDetail *detail;
  KgKeyRow row;

  if (position + SPARE_ROWS < self->first_in_sight
      || position > self->first_in_sight + n_in_sight + SPARE_ROWS
      || !kg_key_rows_get (self->rows, position, &row))
    {
      kg_key_row_view_clear (view);
      return 0;
    }
  if (row.is_folder)
    {
      kg_key_row_view_show_folder (view, &row);
      return 0;
    }

  key = kg_key_name_dup_bytes (row.name);
  detail = kg_key_details_get (self->details, key);
  kg_key_row_view_show_key (view, &row, detail);
  return detail->deadline;
}

static void
tick_cb (gpointer user_data)
{
  KgKeyView *self = user_data;

  self->tick_timer = 0;
  queue_fill (self);
}

/* The list's own scroll-to-item leaves a gap of rows if it comes before the list has its size. */
static void
scroll_to_selection (KgKeyView *self)
{
  guint position = kg_key_rows_get_only_selected (self->rows);
  guint n_rows = g_list_model_get_n_items (G_LIST_MODEL (self->rows));
  double page = gtk_adjustment_get_page_size (self->adjustment);
  double height = gtk_adjustment_get_upper (self->adjustment) / MAX (n_rows, 1);
  double offset = position * height - gtk_adjustment_get_value (self->adjustment);

  self->owes_scroll = page == 0 || height < KG_KEY_ROW_HEIGHT;
  if (!self->owes_scroll && position < n_rows && (offset < 0 || offset + height > page))
    gtk_adjustment_set_value (self->adjustment, position * height - page / 2);
}

static gboolean
fill_cb (gpointer user_data)
{
  KgKeyView *self = user_data;
  gint64 soonest = G_MAXINT64;
  GHashTableIter iter;
  gpointer item;

  self->fill_idle = 0;
  g_clear_handle_id (&self->tick_timer, g_source_remove);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return G_SOURCE_REMOVE;
  if (self->owes_scroll)
    scroll_to_selection (self);

  g_hash_table_iter_init (&iter, self->items);
  while (g_hash_table_iter_next (&iter, &item, NULL))
    {
      gint64 deadline = fill_item (self, item);

      if (deadline != 0)
        soonest = MIN (soonest, deadline);
    }

  /* With nothing to count down, nothing wakes the process. Days are shown without seconds. */
  if (soonest != G_MAXINT64)
    self->tick_timer =
        g_timeout_add_once (soonest - g_get_monotonic_time () > G_TIME_SPAN_DAY + G_TIME_SPAN_MINUTE
                                ? 60000
                                : 1000 - g_get_monotonic_time () / 1000 % 1000,
                            tick_cb, self);
  return G_SOURCE_REMOVE;
}

/* Before the next frame, and never in the middle of GTK's own layout. */
static void
queue_fill (KgKeyView *self)
{
  if (self->fill_idle == 0 && self->tree != NULL)
    self->fill_idle = g_idle_add_full (G_PRIORITY_HIGH_IDLE, fill_cb, self, NULL);
}

static void
scrolled_cb (KgKeyView *self)
{
  double height = MAX (gtk_adjustment_get_upper (self->adjustment), 1);

  self->first_in_sight = (guint) (gtk_adjustment_get_value (self->adjustment) / height
                                  * g_list_model_get_n_items (G_LIST_MODEL (self->rows)));
  queue_fill (self);
}

static void
select_quietly (KgKeyView *self, guint position)
{
  self->is_selecting = TRUE;
  gtk_selection_model_select_item (GTK_SELECTION_MODEL (self->rows), position, TRUE);
  self->is_selecting = FALSE;
}

static void
focus_row (KgKeyView *self, guint position)
{
  GHashTableIter iter;
  gpointer item;

  gtk_widget_activate_action (self->list, "list.scroll-to-item", "u", position);
  select_quietly (self, position);
  g_hash_table_iter_init (&iter, self->items);
  while (g_hash_table_iter_next (&iter, &item, NULL))
    if (gtk_list_item_get_position (item) == position)
      {
        gtk_widget_grab_focus (gtk_widget_get_parent (gtk_list_item_get_child (item)));
        return;
      }
}

static void
layout_changed_cb (KgKeyView *self)
{
  KgKeyLayout *layout = kg_key_tree_get_layout (self->tree);
  guint first = self->first_in_sight;
  guint position;

  self->is_selecting = TRUE;
  self->first_in_sight = first + kg_key_rows_set_layout (self->rows, layout, first);
  self->is_selecting = FALSE;
  queue_fill (self);

  if (self->revealed != NULL && kg_key_layout_find_key (layout, self->revealed, &position))
    {
      if (g_get_monotonic_time () - self->revealed_at < REVEAL_PATIENCE)
        {
          select_quietly (self, position);
          self->owes_scroll = TRUE;
        }
      g_clear_pointer (&self->revealed, g_bytes_unref);
    }
}

static void
choose (KgKeyView *self, guint position, gboolean keep)
{
  g_autoptr (GBytes) key = NULL;
  KgKeyRow row;

  g_clear_handle_id (&self->choice_timer, g_source_remove);
  if (!kg_key_rows_get (self->rows, position, &row))
    return;
  if (row.is_folder)
    {
      kg_key_tree_set_open (self->tree, &row, !row.is_open);
      return;
    }
  key = kg_key_name_dup_bytes (row.name);
  g_signal_emit (self, key_chosen_signal, 0, key, keep);
}

static void
choice_cb (gpointer user_data)
{
  KgKeyView *self = user_data;
  guint position = kg_key_rows_get_only_selected (self->rows);
  KgKeyRow row;

  self->choice_timer = 0;
  if (kg_key_rows_get (self->rows, position, &row) && !row.is_folder)
    choose (self, position, FALSE);
}

/* The pause keeps a held arrow key from opening every key on its way. */
static void
selection_changed_cb (KgKeyView *self)
{
  if (self->is_selecting)
    return;
  g_clear_pointer (&self->revealed, g_bytes_unref);
  g_clear_handle_id (&self->choice_timer, g_source_remove);
  self->choice_timer = g_timeout_add_once (CHOICE_DELAY_MS, choice_cb, self);
}

static void
activate_cb (KgKeyView *self, guint position)
{
  choose (self, position, TRUE);
}

static guint
position_at (KgKeyView *self, double x, double y)
{
  GtkWidget *picked = gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT);
  GHashTableIter iter;
  gpointer item;

  g_hash_table_iter_init (&iter, self->items);
  while (picked != NULL && g_hash_table_iter_next (&iter, &item, NULL))
    {
      GtkWidget *row = gtk_widget_get_parent (gtk_list_item_get_child (item));

      if (picked == row || gtk_widget_is_ancestor (picked, row))
        return gtk_list_item_get_position (item);
    }
  return GTK_INVALID_LIST_POSITION;
}

/* Plain clicks are ours; those with Shift or Ctrl go on to the list, which extends the selection.
 */
static void
pressed_cb (KgKeyView *self, int n_press, double x, double y, GtkGesture *gesture)
{
  GdkEvent *event = gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture));
  guint position = position_at (self, x, y);
  KgKeyRow row;

  self->owes_menu = FALSE;
  if (!kg_key_rows_get (self->rows, position, &row))
    return;

  if (gdk_event_triggers_context_menu (event))
    {
      if (!gtk_selection_model_is_selected (GTK_SELECTION_MODEL (self->rows), position))
        focus_row (self, position);
      self->owes_menu = TRUE;
    }
  else if (gdk_event_get_event_type (event) != GDK_BUTTON_PRESS
           || (gdk_event_get_modifier_state (event) & gtk_accelerator_get_default_mod_mask ()) != 0)
    return;
  else if (n_press == 1 || !row.is_folder)
    {
      /* By the list's own action, so that a later Shift-click extends from here. */
      gtk_widget_activate_action (self->list, "list.select-item", "(ubb)", position, FALSE, FALSE);
      focus_row (self, position);
      choose (self, position, n_press > 1 || gdk_button_event_get_button (event) == 2);
    }
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

/* A menu that opened on the press would take the release, and leave the row looking pressed. */
static void
released_cb (KgKeyView *self, int n_press, double x, double y)
{
  if (self->owes_menu)
    g_signal_emit (self, menu_wanted_signal, 0, x, y);
  self->owes_menu = FALSE;
}

static gboolean
fold_cb (GtkWidget *widget, GVariant *argument, gpointer unused)
{
  KgKeyView *self = KG_KEY_VIEW (widget);
  gboolean open = g_variant_get_boolean (argument);
  guint position = kg_key_rows_get_only_selected (self->rows);
  KgKeyRow row;

  if (!kg_key_rows_get (self->rows, position, &row))
    return FALSE;
  if (row.is_folder && row.is_open != open)
    kg_key_tree_set_open (self->tree, &row, open);
  else if (!open
           && kg_key_layout_find_parent (kg_key_tree_get_layout (self->tree), &row, &position))
    focus_row (self, position);
  return TRUE;
}

static gboolean
menu_key_cb (GtkWidget *widget, GVariant *argument, gpointer unused)
{
  GdkRectangle place;

  if (!kg_keyboard_find_menu_place (widget, &place))
    return FALSE;
  g_signal_emit (widget, menu_wanted_signal, 0, (double) place.x, (double) place.y);
  return TRUE;
}

static void
setup_cb (KgKeyView *self, GtkListItem *item)
{
  gtk_list_item_set_child (item, kg_key_row_view_new ());
}

static void
bind_cb (KgKeyView *self, GtkListItem *item)
{
  g_hash_table_add (self->items, item);
  queue_fill (self);
}

static void
unbind_cb (KgKeyView *self, GtkListItem *item)
{
  g_hash_table_remove (self->items, item);
}

static void
drop_source (KgKeyView *self)
{
  if (self->tree != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->tree, self);
      g_signal_handlers_disconnect_by_data (self->details, self);
    }
  g_clear_object (&self->tree);
  g_clear_object (&self->details);
  g_clear_pointer (&self->revealed, g_bytes_unref);
  g_clear_handle_id (&self->choice_timer, g_source_remove);
  g_clear_handle_id (&self->tick_timer, g_source_remove);
  g_clear_handle_id (&self->fill_idle, g_source_remove);
}

void
kg_key_view_set_source (KgKeyView *self, KgKeyTree *tree, KgKeyDetails *details)
{
  drop_source (self);
  self->tree = g_object_ref (tree);
  self->details = g_object_ref (details);
  g_signal_connect_swapped (tree, "changed", G_CALLBACK (layout_changed_cb), self);
  g_signal_connect_swapped (details, "changed", G_CALLBACK (queue_fill), self);
  layout_changed_cb (self);
}

KgKeyRows *
kg_key_view_get_rows (KgKeyView *self)
{
  return self->rows;
}

void
kg_key_view_reveal (KgKeyView *self, GBytes *key)
{
  g_clear_pointer (&self->revealed, g_bytes_unref);
  self->revealed = g_bytes_ref (key);
  self->revealed_at = g_get_monotonic_time ();
  kg_key_tree_reveal (self->tree, key);
}

void
kg_key_view_cancel_choice (KgKeyView *self)
{
  g_clear_handle_id (&self->choice_timer, g_source_remove);
}

void
kg_key_view_scroll_to_top (KgKeyView *self)
{
  gtk_adjustment_set_value (self->adjustment, 0);
}

void
kg_key_view_focus_first (KgKeyView *self)
{
  if (g_list_model_get_n_items (G_LIST_MODEL (self->rows)) == 0)
    return;
  focus_row (self, 0);
  selection_changed_cb (self);
}

static void
kg_key_view_dispose (GObject *object)
{
  drop_source (KG_KEY_VIEW (object));
  G_OBJECT_CLASS (kg_key_view_parent_class)->dispose (object);
}

static void
kg_key_view_finalize (GObject *object)
{
  KgKeyView *self = KG_KEY_VIEW (object);

  g_hash_table_unref (self->items);
  g_object_unref (self->rows);
  G_OBJECT_CLASS (kg_key_view_parent_class)->finalize (object);
}

static void
kg_key_view_class_init (KgKeyViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_key_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = kg_key_view_finalize;
  key_chosen_signal = g_signal_new ("key-chosen", KG_TYPE_KEY_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 2, G_TYPE_BYTES, G_TYPE_BOOLEAN);
  menu_wanted_signal = g_signal_new ("menu-wanted", KG_TYPE_KEY_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                     NULL, NULL, G_TYPE_NONE, 2, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
  kg_keyboard_bind_menu (widget_class, menu_key_cb);
}

/* Both see their events before the list does. */
static void
add_controllers (KgKeyView *self)
{
  GtkGesture *click = gtk_gesture_click_new ();
  GtkEventController *keys = gtk_shortcut_controller_new ();

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), 0);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (click), GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (pressed_cb), self);
  g_signal_connect_swapped (click, "released", G_CALLBACK (released_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  for (int open = 0; open <= 1; open++)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (keys),
        gtk_shortcut_new_with_arguments (
            gtk_keyval_trigger_new (open ? GDK_KEY_Right : GDK_KEY_Left, 0),
            gtk_callback_action_new (fold_cb, NULL, NULL), "b", open));
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}

static void
kg_key_view_init (KgKeyView *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkWidget *scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, NULL);

  self->items = g_hash_table_new (NULL, NULL);
  self->rows = kg_key_rows_new ();
  g_signal_connect_swapped (factory, "setup", G_CALLBACK (setup_cb), self);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (bind_cb), self);
  g_signal_connect_swapped (factory, "unbind", G_CALLBACK (unbind_cb), self);
  self->list = gtk_list_view_new (GTK_SELECTION_MODEL (g_object_ref (self->rows)), factory);
  gtk_widget_add_css_class (self->list, "key-list");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Keys"), -1);
  gtk_scrolled_window_set_child (GTK_SCROLLED_WINDOW (scroller), self->list);
  adw_bin_set_child (ADW_BIN (self), kg_keyboard_wrap_list (scroller));
  kg_accessible_set_keys (self, "Enter Shift+F10 ArrowLeft ArrowRight");

  self->adjustment = gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (scroller));
  g_signal_connect_swapped (self->adjustment, "value-changed", G_CALLBACK (scrolled_cb), self);
  g_signal_connect_swapped (self->adjustment, "changed", G_CALLBACK (scrolled_cb), self);
  g_signal_connect_swapped (self->list, "activate", G_CALLBACK (activate_cb), self);
  g_signal_connect_swapped (self->rows, "selection-changed", G_CALLBACK (selection_changed_cb),
                            self);
  g_signal_connect (self, "map", G_CALLBACK (queue_fill), NULL);
  add_controllers (self);
}
