#include "connections/kg-pairs-row.h"

#include "kg-profile.h"

#include <glib/gi18n.h>

typedef struct
{
  GtkWidget *row;
  GtkEditable *key;
  GtkEditable *value;
} Pair;

struct _KgPairsRow
{
  AdwExpanderRow parent_instance;

  const char *key_name;
  const char *value_name;
  GArray *pairs;
};

G_DEFINE_FINAL_TYPE (KgPairsRow, kg_pairs_row, ADW_TYPE_EXPANDER_ROW)

static void
remove_pair (KgPairsRow *self, guint index)
{
  adw_expander_row_remove (ADW_EXPANDER_ROW (self), g_array_index (self->pairs, Pair, index).row);
  g_array_remove_index (self->pairs, index);
}

static void
remove_clicked_cb (GtkWidget *button, KgPairsRow *self)
{
  GtkWidget *row = gtk_widget_get_ancestor (button, GTK_TYPE_LIST_BOX_ROW);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  for (guint i = 0; i < self->pairs->len; i++)
    if (g_array_index (self->pairs, Pair, i).row == row)
      {
        remove_pair (self, i);
        break;
      }
}

static GtkEditable *
append_entry (GtkWidget *box, const char *text, const char *name)
{
  GtkWidget *entry =
      g_object_new (GTK_TYPE_ENTRY, "text", text, "placeholder-text", name, "editable",
                    name != NULL, "hexpand", TRUE, "width-chars", 8, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  name != NULL ? name : text, -1);
  gtk_box_append (GTK_BOX (box), entry);
  return GTK_EDITABLE (entry);
}

static GtkWidget *
new_button (KgPairsRow *self, const char *icon, const char *name, GCallback clicked)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name,
                                    "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_signal_connect (button, "clicked", clicked, self);
  return button;
}

static GtkWidget *
add_pair (KgPairsRow *self, const char *key, const char *value)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  Pair pair;

  gtk_widget_add_css_class (box, "pair");
  pair.key = append_entry (box, key, self->key_name);
  gtk_box_append (GTK_BOX (box), gtk_label_new ("→"));
  pair.value = append_entry (box, value, self->value_name);
  gtk_box_append (GTK_BOX (box), new_button (self, "list-remove-symbolic", _ ("Remove"),
                                             G_CALLBACK (remove_clicked_cb)));
  pair.row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, "focusable",
                           FALSE, NULL);
  adw_expander_row_add_row (ADW_EXPANDER_ROW (self), pair.row);
  g_array_append_val (self->pairs, pair);
  return GTK_WIDGET (pair.key);
}

static void
add_clicked_cb (GtkWidget *button, KgPairsRow *self)
{
  GtkWidget *entry = add_pair (self, "", "");

  adw_expander_row_set_expanded (ADW_EXPANDER_ROW (self), TRUE);
  gtk_widget_grab_focus (entry);
}

static void
expanded_cb (KgPairsRow *self)
{
  if (adw_expander_row_get_expanded (ADW_EXPANDER_ROW (self)) && self->pairs->len == 0
      && self->key_name != NULL)
    add_pair (self, "", "");
}

void
kg_pairs_row_set_columns (KgPairsRow *self, const char *key_name, const char *value_name)
{
  g_autofree char *name =
      g_strdup_printf (_ ("Add to %s"), adw_preferences_row_get_title (ADW_PREFERENCES_ROW (self)));

  self->key_name = key_name;
  self->value_name = value_name;
  adw_expander_row_add_action (ADW_EXPANDER_ROW (self), new_button (self, "list-add-symbolic", name,
                                                                    G_CALLBACK (add_clicked_cb)));
}

static int
compare_keys (gconstpointer a, gconstpointer b)
{
  g_autofree char *first = g_utf8_collate_key_for_filename (a, -1);
  g_autofree char *second = g_utf8_collate_key_for_filename (b, -1);

  return strcmp (first, second);
}

void
kg_pairs_row_show (KgPairsRow *self, GHashTable *table)
{
  g_autoptr (GList) keys = g_list_sort (g_hash_table_get_keys (table), compare_keys);

  while (self->pairs->len > 0)
    remove_pair (self, 0);
  for (GList *key = keys; key != NULL; key = key->next)
    add_pair (self, key->data, g_hash_table_lookup (table, key->data));
  gtk_widget_set_visible (GTK_WIDGET (self), keys != NULL || self->key_name != NULL);
}

gboolean
kg_pairs_row_read (KgPairsRow *self, GHashTable *table, KgPairCheck check, GError **error)
{
  for (guint i = 0; i < self->pairs->len; i++)
    {
      const Pair *pair = &g_array_index (self->pairs, Pair, i);
      g_autofree char *key = g_strstrip (g_strdup (gtk_editable_get_text (pair->key)));
      g_autofree char *value = g_strstrip (g_strdup (gtk_editable_get_text (pair->value)));

      if (*key == '\0' && *value == '\0')
        continue;
      if (*key == '\0' || *value == '\0')
        {
          g_set_error_literal (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID,
                               _ ("Fill in both sides of each line"));
          return FALSE;
        }
      if (check != NULL && !check (&key, &value, error))
        return FALSE;
      g_hash_table_insert (table, g_steal_pointer (&key), g_steal_pointer (&value));
    }
  return TRUE;
}

static void
kg_pairs_row_finalize (GObject *object)
{
  g_array_unref (KG_PAIRS_ROW (object)->pairs);

  G_OBJECT_CLASS (kg_pairs_row_parent_class)->finalize (object);
}

static void
kg_pairs_row_class_init (KgPairsRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_pairs_row_finalize;
}

static void
kg_pairs_row_init (KgPairsRow *self)
{
  self->pairs = g_array_new (FALSE, FALSE, sizeof (Pair));
  g_signal_connect (self, "notify::expanded", G_CALLBACK (expanded_cb), NULL);
}
