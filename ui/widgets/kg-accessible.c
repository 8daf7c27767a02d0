/* Older GTK and libadwaita name a control by its type unless told otherwise, their own inner
 * controls included, which no template can reach. So the names are given here, once for all. */

#include "widgets/kg-accessible.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#define HAS_BORROWED_NAME "kg-has-borrowed-name"

void
kg_accessible_set_name (gpointer widget, const char *name)
{
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

void
kg_accessible_set_keys (gpointer widget, const char *keys)
{
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_KEY_SHORTCUTS, keys, -1);
}

/* GTK's calls for tests are the only ones that read a name. */
static gboolean
has_name (gpointer widget)
{
  return gtk_test_accessible_has_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL);
}

static gboolean
has_label (gpointer widget)
{
  return gtk_test_accessible_has_relation (widget, GTK_ACCESSIBLE_RELATION_LABELLED_BY);
}

static gboolean
is_named (gpointer widget, const char *name)
{
  g_autofree char *difference =
      gtk_test_accessible_check_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name);

  return difference == NULL;
}

static void
set_label (gpointer widget, gpointer label)
{
  gtk_accessible_update_relation (widget, GTK_ACCESSIBLE_RELATION_LABELLED_BY, label, NULL, -1);
}

static void
set_only_name (gpointer widget, const char *name)
{
  gtk_accessible_reset_relation (widget, GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  kg_accessible_set_name (widget, name);
}

/* A TTL is left out, or it would be read aloud every second. */
static void
append_texts (GString *text, GtkWidget *widget)
{
  const char *own = GTK_IS_LABEL (widget)         ? gtk_label_get_text (GTK_LABEL (widget))
                    : GTK_IS_INSCRIPTION (widget) ? gtk_inscription_get_text ((gpointer) widget)
                                                  : NULL;

  if (own != NULL && own[0] != '\0')
    g_string_append_printf (text, "%s%s", text->len > 0 ? ", " : "", own);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_should_layout (child) && !gtk_widget_has_css_class (child, "ttl"))
      append_texts (text, child);
}

static void
name_by_texts (GtkWidget *widget)
{
  g_autoptr (GString) text = g_string_new (NULL);

  append_texts (text, widget);
  set_only_name (widget, text->str);
}

static void
name_by_tooltip (GtkWidget *widget)
{
  if (gtk_widget_get_tooltip_text (widget) != NULL)
    set_only_name (widget, gtk_widget_get_tooltip_text (widget));
}

static void
name_by_title (GtkWidget *widget)
{
  g_autofree char *title = NULL;

  g_object_get (widget, "title", &title, NULL);
  set_only_name (widget, title != NULL ? title : "");
}

/* GTK 4.8 would say "_Save Save". */
static void
name_by_button_text (GtkWidget *button)
{
  g_autofree char *text = NULL;

  g_object_get (button, "label", &text, NULL);
  if (text != NULL && has_name (button) && is_named (button, text))
    name_by_texts (button);
}

static void
name_tab (GtkWidget *tab)
{
  g_autoptr (AdwTabPage) page = NULL;

  g_object_get (tab, "page", &page, NULL);
  if (page == NULL || gtk_widget_get_parent (tab) == NULL)
    return;
  kg_accessible_set_name (tab, adw_tab_page_get_title (page));
  /* In libadwaita 1.2, a wrapper takes the focus. */
  if (gtk_widget_get_focusable (gtk_widget_get_parent (tab)))
    set_label (gtk_widget_get_parent (tab), tab);
  g_signal_handlers_disconnect_by_func (page, name_tab, tab);
  g_signal_connect_object (page, "notify::title", G_CALLBACK (name_tab), tab, G_CONNECT_SWAPPED);
}

static void
keep_named (GtkWidget *widget, const char *change, void (*name) (GtkWidget *widget))
{
  g_signal_handlers_disconnect_by_func (widget, name, NULL);
  g_signal_connect (widget, change, G_CALLBACK (name), NULL);
  name (widget);
}

static gboolean
is_tab (GtkWidget *widget)
{
  return g_str_equal (gtk_widget_get_css_name (widget), "tab");
}

/* A name passes along one relation only, and the inner button needs that one. */
static void
name_by_mnemonic (GtkWidget *widget)
{
  g_autoptr (GList) labels = gtk_widget_list_mnemonic_labels (widget);

  if (labels != NULL && GTK_IS_LABEL (labels->data))
    set_only_name (widget, gtk_label_get_text (labels->data));
}

static void
name_button (GtkWidget *button)
{
  GtkWidget *owner = gtk_widget_get_parent (button);

  if (GTK_IS_MENU_BUTTON (owner) || GTK_IS_DROP_DOWN (owner))
    {
      if (has_label (owner) && !has_name (owner))
        name_by_mnemonic (owner);
      if (has_name (owner) || !has_label (button))
        set_label (button, owner);
    }
  else if (ADW_IS_SPLIT_BUTTON (owner) && has_name (owner))
    set_label (button, owner);
  else if (gtk_button_get_label (GTK_BUTTON (button)) != NULL)
    keep_named (button, "notify::label", name_by_button_text);
  else if (has_name (button))
    return;
  else if (gtk_widget_has_css_class (button, "tab-close-button"))
    set_only_name (button, _ ("Close Tab"));
  else if (gtk_widget_get_tooltip_text (button) != NULL)
    keep_named (button, "notify::tooltip-text", name_by_tooltip);
  else if (g_strcmp0 (gtk_button_get_icon_name (GTK_BUTTON (button)), "window-close-symbolic") == 0)
    set_only_name (button, _ ("Close"));
  else if (GTK_IS_LABEL (gtk_button_get_child (GTK_BUTTON (button))))
    set_label (button, gtk_button_get_child (GTK_BUTTON (button)));
  else if (!has_label (button))
    name_by_texts (button);
}

static void
name_switch (GtkWidget *widget)
{
  GtkWidget *row = gtk_widget_get_ancestor (widget, ADW_TYPE_EXPANDER_ROW);

  if (row != NULL && !has_name (widget) && !has_label (widget))
    set_label (widget, row);
}

/* libadwaita 1.2 keeps the text of an entry row from screen readers altogether. */
static void
present_row_text (GtkWidget *text)
{
  GtkWidget *row = gtk_widget_get_ancestor (text, ADW_TYPE_ENTRY_ROW);

  if (row == NULL || gtk_editable_get_delegate (GTK_EDITABLE (row)) != GTK_EDITABLE (text)
      || gtk_accessible_get_accessible_role (GTK_ACCESSIBLE (text)) != GTK_ACCESSIBLE_ROLE_NONE)
    return;
  if (gtk_check_version (4, 10, 0) != NULL)
    g_object_set (text, "accessible-role", GTK_ACCESSIBLE_ROLE_TEXT_BOX, NULL);
  set_label (text, row);
}

static gboolean
realize_cb (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused)
{
  GtkWidget *widget = g_value_get_object (values);

  if (GTK_IS_BUTTON (widget))
    name_button (widget);
  else if (GTK_IS_CHECK_BUTTON (widget))
    keep_named (widget, "notify::label", name_by_button_text);
  else if (GTK_IS_TEXT (widget))
    present_row_text (widget);
  else if (GTK_IS_SWITCH (widget))
    name_switch (widget);
  else if (ADW_IS_ENTRY_ROW (widget) || ADW_IS_EXPANDER_ROW (widget))
    keep_named (widget, "notify::title", name_by_title);
  else if (is_tab (widget))
    keep_named (widget, "notify::page", name_tab);
  else if (GTK_IS_MENU_BUTTON (widget) && gtk_menu_button_get_label ((gpointer) widget) != NULL
           && !has_name (widget))
    keep_named (widget, "notify::label", name_by_texts);
  else if ((GTK_IS_MENU_BUTTON (widget) || GTK_IS_DROP_DOWN (widget) || GTK_IS_EDITABLE (widget))
           && !has_name (widget) && !has_label (widget))
    keep_named (widget, "notify::tooltip-text", name_by_tooltip);
  return TRUE;
}

static gboolean
is_row (GtkWidget *widget)
{
  return g_str_equal (gtk_widget_get_css_name (widget), "row") || GTK_IS_FLOW_BOX_CHILD (widget);
}

/* Rows are many and are reused while scrolling, so only the one with the focus is named. */
static gboolean
state_changed_cb (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  GtkWidget *widget = g_value_get_object (values);

  if ((gtk_widget_get_state_flags (widget) & GTK_STATE_FLAG_FOCUSED) != 0 && is_row (widget)
      && (!has_name (widget) || g_object_get_data (G_OBJECT (widget), HAS_BORROWED_NAME) != NULL)
      && !has_label (widget))
    {
      g_object_set_data (G_OBJECT (widget), HAS_BORROWED_NAME, widget);
      name_by_texts (widget);
    }
  else if (g_object_steal_data (G_OBJECT (widget), HAS_BORROWED_NAME) != NULL)
    gtk_accessible_reset_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL);
  return TRUE;
}

void
kg_accessible_refresh_row (GtkWidget *row)
{
  if (row != NULL && g_object_get_data (G_OBJECT (row), HAS_BORROWED_NAME) != NULL)
    name_by_texts (row);
}

void
kg_accessible_init (void)
{
  g_signal_add_emission_hook (g_signal_lookup ("realize", GTK_TYPE_WIDGET), 0, realize_cb, NULL,
                              NULL);
  g_signal_add_emission_hook (g_signal_lookup ("state-flags-changed", GTK_TYPE_WIDGET), 0,
                              state_changed_cb, NULL, NULL);
}
