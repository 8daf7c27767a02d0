#include "editors/value/kg-tree-pane.h"

#include "editors/value/kg-node-dialog.h"
#include "kg-label.h"
#include "kg-timestamp.h"
#include "kg-tree-rows.h"
#include "kg-tree-text.h"
#include "widgets/kg-accessible.h"
#include "widgets/kg-format.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

#define INDENT 16
#define MAX_INDENT_LEVELS 16
#define MAX_NAME_CHARS 60
#define MAX_VALUE_CHARS 160
#define MAX_PATH_CHARS 300

struct _KgTreePane
{
  KgValuePane parent_instance;
  KgTreeRows *rows;
  KgTree *tree;
  GtkSingleSelection *selection;
  GtkWidget *list;
};

G_DEFINE_FINAL_TYPE (KgTreePane, kg_tree_pane, KG_TYPE_VALUE_PANE)

static guint
get_position (KgTreePane *self)
{
  return gtk_single_selection_get_selected (self->selection);
}

static const KgNode *
get_node (KgTreePane *self)
{
  return kg_tree_rows_get_node (self->rows, get_position (self));
}

/* Rows */

static void
append_piece (GString *text, PangoAttrList *attributes, const char *piece, KgInk ink)
{
  GdkRGBA color = ink != KG_INK_PLAIN ? kg_ink_get_color (ink) : (GdkRGBA){ 0 };
  PangoAttribute *attribute =
      ink != KG_INK_PLAIN ? pango_attr_foreground_new (
          color.red * G_MAXUINT16, color.green * G_MAXUINT16, color.blue * G_MAXUINT16)
                          : pango_attr_foreground_alpha_new (G_MAXUINT16 * 3 / 5);

  attribute->start_index = text->len;
  attribute->end_index = g_string_append (text, piece)->len;
  pango_attr_list_insert (attributes, attribute);
}

static KgInk
choose_ink (const KgNode *node)
{
  if (kg_node_is_container (node))
    return KG_INK_PLAIN;
  if (node->kind == KG_NODE_STRING)
    return KG_INK_STRING;
  return node->kind < KG_NODE_STRING ? KG_INK_LITERAL : KG_INK_SPECIAL;
}

/* What an unfolded container holds is in the rows below it. */
static char *
dup_size (const KgNode *node)
{
  guint count = kg_node_count_children (node);
  g_autofree char *number = kg_format_count (count);

  if (node->kind == KG_NODE_OBJECT)
    return kg_node_dup_short_type (node);
  if (node->kind == KG_NODE_LIST)
    return g_strdup_printf (ngettext ("%s item", "%s items", count), number);
  /* Translators: this counts the entries of maps and JSON objects, and also those of streams. */
  return g_strdup_printf (ngettext ("%s entry", "%s entries", count), number);
}

static char *
dup_date (const KgNode *node)
{
  g_autoptr (GDateTime) time = node->kind == KG_NODE_NUMBER
                                   ? kg_timestamp_parse (node->text, node->text_length, TRUE)
                                   : NULL;

  return time != NULL ? kg_timestamp_format (time) : NULL;
}

static void
fill_text (GtkInscription *inscription, const KgNode *node, gboolean expanded)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  g_autofree char *name = node->name != NULL
                              ? kg_label_new (node->name, node->name_length, MAX_NAME_CHARS)
                              : g_strdup_printf ("%u", node->position);
  g_autofree char *value = expanded ? dup_size (node) : kg_node_summarize (node, MAX_VALUE_CHARS);
  g_autofree char *type = node->kind != KG_NODE_OBJECT && (expanded || node->first == NULL)
                              ? kg_node_dup_short_type (node)
                              : NULL;
  g_autofree char *date = dup_date (node);

  if (node->parent != NULL)
    {
      append_piece (text, attributes, name, node->name != NULL ? KG_INK_NAME : KG_INK_PLAIN);
      append_piece (text, attributes, ": ", KG_INK_PLAIN);
    }
  append_piece (text, attributes, value, choose_ink (node));
  if (type != NULL && !g_str_equal (type, "String"))
    append_piece (g_string_append (text, "  "), attributes, type, KG_INK_PLAIN);
  if (date != NULL)
    append_piece (g_string_append (text, "  "), attributes, date, KG_INK_PLAIN);
  gtk_inscription_set_text (inscription, text->str);
  gtk_inscription_set_attributes (inscription, attributes);
}

static void
fill_row (GtkListItem *item, KgTreeRows *rows)
{
  guint position = gtk_list_item_get_position (item);
  const KgNode *node = kg_tree_rows_get_node (rows, position);
  gboolean expanded = kg_tree_rows_get_expanded (rows, position);
  GtkWidget *row = gtk_list_item_get_child (item);
  guint depth = 0;

  if (node == NULL || row == NULL)
    return;
  for (const KgNode *above = node->parent; above != NULL; above = above->parent)
    depth++;
  gtk_widget_set_margin_start (row, INDENT * MIN (depth, MAX_INDENT_LEVELS));
  g_object_set (gtk_widget_get_first_child (row), "icon-name",
                node->first == NULL ? NULL
                : expanded          ? "pan-down-symbolic"
                                    : "pan-end-symbolic",
                NULL);
  if (node->first != NULL)
    gtk_accessible_update_state (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_STATE_EXPANDED, expanded, -1);
  else
    gtk_accessible_reset_state (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_STATE_EXPANDED);
  fill_text (GTK_INSCRIPTION (gtk_widget_get_last_child (row)), node, expanded);
}

static void
arrow_pressed_cb (GtkGesture *click, int n_presses, double x, double y, GtkListItem *item)
{
  GtkWidget *pane = gtk_widget_get_ancestor (gtk_list_item_get_child (item), KG_TYPE_TREE_PANE);
  KgTreeRows *rows = KG_TREE_PANE (pane)->rows;
  guint position = gtk_list_item_get_position (item);

  gtk_gesture_set_state (click, GTK_EVENT_SEQUENCE_CLAIMED);
  kg_tree_rows_expand (rows, position, !kg_tree_rows_get_expanded (rows, position));
}

static void
setup_cb (KgTreeRows *rows, GtkListItem *item)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *arrow = g_object_new (GTK_TYPE_IMAGE, "width-request", 24, "accessible-role",
                                   GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  GtkGesture *click = gtk_gesture_click_new ();

  g_signal_connect_object (click, "pressed", G_CALLBACK (arrow_pressed_cb), item, 0);
  gtk_widget_add_controller (arrow, GTK_EVENT_CONTROLLER (click));
  gtk_box_append (GTK_BOX (row), arrow);
  gtk_box_append (GTK_BOX (row),
                  g_object_new (GTK_TYPE_INSCRIPTION, "hexpand", TRUE, "text-overflow",
                                GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL));
  gtk_list_item_set_child (item, row);
  g_signal_connect_object (rows, "refreshed", G_CALLBACK (fill_row), item, G_CONNECT_SWAPPED);
}

static void
bind_cb (KgTreeRows *rows, GtkListItem *item)
{
  fill_row (item, rows);
}

/* In GTK 4.8 an inscription does not free its attributes. */
static void
unbind_cb (GtkListItemFactory *factory, GtkListItem *item)
{
  gtk_inscription_set_attributes (
      GTK_INSCRIPTION (gtk_widget_get_last_child (gtk_list_item_get_child (item))), NULL);
}

static void
recolor (KgTreeRows *rows)
{
  g_signal_emit_by_name (rows, "refreshed");
}

/* Acting on the selected row */

static void
select_node (KgTreePane *self, const KgNode *node)
{
  guint position = kg_tree_rows_reveal (self->rows, node);

  if (kg_tree_rows_get_node (self->rows, position) == NULL)
    return;
  gtk_single_selection_set_selected (self->selection, position);
  gtk_widget_activate_action (self->list, "list.scroll-to-item", "u", position);
}

static void
update_status (KgTreePane *self)
{
  const KgNode *node = get_node (self);
  g_autoptr (GString) status = g_string_new (NULL);
  g_autofree char *path = node != NULL ? kg_node_dup_path (node) : NULL;
  g_autofree char *label = NULL;

  if (node == NULL)
    return;
  g_string_append (status, path);
  if (node->type != NULL)
    g_string_append_printf (status, " · %.*s", MAX_PATH_CHARS, node->type);
  label = kg_label_new (status->str, status->len, MAX_PATH_CHARS);
  kg_value_pane_set_status (self, label);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tree.open", node->kind < KG_NODE_REFERENCE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tree.expand-all", node->first != NULL);
}

static void
activate_cb (KgTreePane *self, guint position)
{
  const KgNode *node = kg_tree_rows_get_node (self->rows, position);

  if (kg_node_is_container (node))
    kg_tree_rows_expand (self->rows, position, !kg_tree_rows_get_expanded (self->rows, position));
  else if (node->kind == KG_NODE_REFERENCE)
    select_node (self, node->target);
  else
    kg_node_dialog_show (GTK_WIDGET (self), kg_value_pane_get_value (self), node);
}

static void
open_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  activate_cb (KG_TREE_PANE (widget), get_position (KG_TREE_PANE (widget)));
}

static void
fold_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  KgTreePane *self = KG_TREE_PANE (widget);
  guint position = get_position (self);
  gboolean expanded = kg_tree_rows_get_expanded (self->rows, position);
  gboolean folds = g_str_equal (name, "tree.collapse");

  if (g_str_equal (name, "tree.expand-all"))
    kg_tree_rows_expand (self->rows, position, G_MAXUINT);
  else if (folds == expanded)
    kg_tree_rows_expand (self->rows, position, !folds);
}

static void
copy_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  KgTreePane *self = KG_TREE_PANE (widget);
  gboolean copies_path = g_str_equal (name, "tree.copy-path");
  KgChain *chain = kg_decoded_value_get_chain (kg_value_pane_get_value (self));
  g_autofree char *text = copies_path ? kg_node_dup_path (get_node (self))
                                      : kg_chain_copy_node (chain, get_node (self));

  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
  kg_toast (widget, "%s", copies_path ? _ ("Path copied") : _ ("Value copied"));
}

/* The pane */

static void
kg_tree_pane_update (KgValuePane *pane)
{
  KgTreePane *self = KG_TREE_PANE (pane);
  KgTree *tree =
      kg_chain_get_last (kg_decoded_value_get_chain (kg_value_pane_get_value (pane)))->tree;

  if (tree == self->tree)
    return;
  self->tree = tree;
  kg_tree_rows_set_tree (self->rows, tree);
  update_status (self);
}

static void
kg_tree_pane_reveal (KgValuePane *pane, const KgMatch *match)
{
  select_node (KG_TREE_PANE (pane), match->node);
}

static void
kg_tree_pane_class_init (KgTreePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  KG_VALUE_PANE_CLASS (klass)->update = kg_tree_pane_update;
  KG_VALUE_PANE_CLASS (klass)->reveal = kg_tree_pane_reveal;
  gtk_widget_class_install_action (widget_class, "tree.open", NULL, open_action);
  gtk_widget_class_install_action (widget_class, "tree.expand", NULL, fold_action);
  gtk_widget_class_install_action (widget_class, "tree.expand-all", NULL, fold_action);
  gtk_widget_class_install_action (widget_class, "tree.collapse", NULL, fold_action);
  gtk_widget_class_install_action (widget_class, "tree.copy", NULL, copy_action);
  gtk_widget_class_install_action (widget_class, "tree.copy-path", NULL, copy_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, KG_PRIMARY_MASK, "tree.copy", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, KG_PRIMARY_MASK | GDK_SHIFT_MASK,
                                       "tree.copy-path", NULL);
}

/* The list would take the arrow keys for itself. */
static void
add_fold_keys (GtkWidget *list)
{
  static const char *const keys[][2] = { { "Right", "tree.expand" },
                                         { "<Shift>Right", "tree.expand-all" },
                                         { "Left", "tree.collapse" } };
  GtkEventController *shortcuts = gtk_shortcut_controller_new ();

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (shortcuts),
        gtk_shortcut_new (gtk_shortcut_trigger_parse_string (keys[i][0]),
                          gtk_named_action_new (keys[i][1])));
  gtk_event_controller_set_propagation_phase (shortcuts, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (list, shortcuts);
  kg_accessible_set_keys (list, "ArrowLeft ArrowRight Shift+ArrowRight");
}

static void
kg_tree_pane_init (KgTreePane *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();

  /* The list owns the selection, which owns the rows, which keep the tree. */
  self->rows = kg_tree_rows_new ();
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->rows));
  g_signal_connect_object (factory, "setup", G_CALLBACK (setup_cb), self->rows, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "bind", G_CALLBACK (bind_cb), self->rows, G_CONNECT_SWAPPED);
  g_signal_connect (factory, "unbind", G_CALLBACK (unbind_cb), NULL);
  kg_ink_watch (G_CALLBACK (recolor), self->rows);
  self->list = gtk_list_view_new (GTK_SELECTION_MODEL (self->selection), factory);
  gtk_widget_add_css_class (self->list, "monospace");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Value"), -1);
  g_signal_connect_object (self->list, "activate", G_CALLBACK (activate_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->selection, "notify::selected", G_CALLBACK (update_status), self,
                           G_CONNECT_SWAPPED);
  add_fold_keys (self->list);

  kg_value_pane_set_content (
      self,
      kg_keyboard_wrap_list (g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->list, NULL)),
      self->list);
  kg_value_pane_add_button (self, NULL, _ ("Copy Path"), "tree.copy-path");
  kg_value_pane_add_button (self, "go-bottom-symbolic", _ ("Expand All Below"), "tree.expand-all");
  kg_value_pane_add_button (self, "edit-copy-symbolic", _ ("Copy Selected Value"), "tree.copy");
  kg_value_pane_add_button (self, "document-edit-symbolic", _ ("Open Selected Value"), "tree.open");
}
