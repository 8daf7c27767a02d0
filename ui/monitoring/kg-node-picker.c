#include "monitoring/kg-node-picker.h"

#include "widgets/kg-accessible.h"

#include <glib/gi18n.h>

struct _KgNodePicker
{
  AdwBin parent_instance;

  GtkDropDown *drop_down;
  GStrv addresses;
  gboolean filling;
};

G_DEFINE_FINAL_TYPE (KgNodePicker, kg_node_picker, ADW_TYPE_BIN)

guint
kg_node_picker_get_index (KgNodePicker *self)
{
  return gtk_drop_down_get_selected (self->drop_down);
}

const char *
kg_node_picker_get_address (KgNodePicker *self)
{
  GtkStringObject *item = gtk_drop_down_get_selected_item (self->drop_down);

  return item != NULL ? gtk_string_object_get_string (item) : "";
}

static void
selected_cb (KgNodePicker *self)
{
  if (!self->filling)
    g_signal_emit_by_name (self, "changed");
}

static void
topology_changed_cb (KgNodePicker *self, KgSession *session)
{
  g_auto (GStrv) addresses = kg_session_dup_primaries (session);
  g_autofree char *chosen = g_strdup (kg_node_picker_get_address (self));
  g_autoptr (GtkStringList) list = NULL;

  if (self->addresses != NULL
      && g_strv_equal ((const char *const *) addresses, (const char *const *) self->addresses))
    return;
  self->filling = TRUE;
  list = gtk_string_list_new ((const char *const *) addresses);
  gtk_drop_down_set_model (self->drop_down, G_LIST_MODEL (list));
  for (guint i = 0; addresses[i] != NULL; i++)
    if (g_str_equal (addresses[i], chosen))
      gtk_drop_down_set_selected (self->drop_down, i);
  self->filling = FALSE;

  gtk_widget_set_visible (GTK_WIDGET (self), g_strv_length (addresses) > 1);
  g_strfreev (self->addresses);
  self->addresses = g_steal_pointer (&addresses);
  if (*chosen != '\0' && !g_str_equal (chosen, kg_node_picker_get_address (self)))
    selected_cb (self);
}

void
kg_node_picker_set_session (KgNodePicker *self, KgSession *session)
{
  g_signal_connect_object (session, "topology-changed", G_CALLBACK (topology_changed_cb), self,
                           G_CONNECT_SWAPPED);
  topology_changed_cb (self, session);
}

static void
kg_node_picker_finalize (GObject *object)
{
  g_strfreev (KG_NODE_PICKER (object)->addresses);

  G_OBJECT_CLASS (kg_node_picker_parent_class)->finalize (object);
}

static void
kg_node_picker_class_init (KgNodePickerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_node_picker_finalize;
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

static void
kg_node_picker_init (KgNodePicker *self)
{
  self->drop_down = GTK_DROP_DOWN (gtk_drop_down_new_from_strings ((const char *[]){ NULL }));
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->drop_down), _ ("Node"));
  kg_accessible_set_name (self->drop_down, _ ("Node"));
  g_signal_connect_object (self->drop_down, "notify::selected", G_CALLBACK (selected_cb), self,
                           G_CONNECT_SWAPPED);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->drop_down));
}
