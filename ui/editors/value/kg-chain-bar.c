#include "editors/value/kg-chain-bar.h"

#include "editors/value/kg-formatters-dialog.h"
#include "kg-formatter.h"

#include <glib/gi18n.h>

typedef struct
{
  KgChainBar *bar;
  GtkWidget *arrow;
  GtkMenuButton *button;
  GSimpleAction *codec;
} Link;

/* Links are hidden and never removed, since a choice in a link's own menu changes the chain. */
struct _KgChainBar
{
  GtkBox parent_instance;
  KgDecodedValue *value;
  Link links[KG_CODEC_MAX_LAYERS];
};

G_DEFINE_FINAL_TYPE (KgChainBar, kg_chain_bar, GTK_TYPE_BOX)

static void
append_choice (GMenu *menu, const char *name, const char *id)
{
  g_autoptr (GString) label = g_string_new (name);
  g_autoptr (GMenuItem) item = NULL;

  g_string_replace (label, "_", "__", 0);
  item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target (item, "layer.codec", "s", id);
  g_menu_append_item (menu, item);
}

static GMenuModel *
new_codec_menu (const char *ids)
{
  g_auto (GStrv) list = g_strsplit (ids, " ", -1);
  GMenu *menu = g_menu_new ();

  for (char **id = list; *id != NULL; id++)
    append_choice (menu, _ (kg_codec_find (*id)->name), *id);
  return G_MENU_MODEL (menu);
}

static GMenuModel *
new_formatter_menu (void)
{
  g_autofree char *path = kg_formatters_dup_default_path ();
  g_autoptr (GPtrArray) formatters = kg_formatters_load (path, NULL);
  GMenu *menu = g_menu_new ();

  for (guint i = 0; formatters != NULL && i < formatters->len; i++)
    {
      const KgFormatter *formatter = formatters->pdata[i];
      g_autofree char *id = g_strconcat (KG_FORMATTER_PREFIX, formatter->name, NULL);

      append_choice (menu, formatter->name, id);
    }
  g_menu_append (menu, _ ("Edit Formatters…"), "chain.formatters");
  return G_MENU_MODEL (menu);
}

static void
create_popup_cb (GtkMenuButton *button, gpointer data)
{
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) groups = g_menu_new ();
  g_autoptr (GMenuModel) views =
      new_codec_menu ("text escaped json json-tree hex bits timestamp image");
  g_autoptr (GMenuModel) objects = new_codec_menu ("java kryo msgpack protobuf php pickle");
  g_autoptr (GMenuModel) compressions = new_codec_menu ("gzip deflate zstd lz4 snappy brotli");
  g_autoptr (GMenuModel) wrappers = new_codec_menu ("base64 json-string java-string kryo-string");
  g_autoptr (GMenuModel) formatters = new_formatter_menu ();

  g_menu_append (menu, _ ("Detect Automatically"), "chain.detect");
  g_menu_append_section (menu, NULL, views);
  g_menu_append_submenu (groups, _ ("Serialisation"), objects);
  g_menu_append_submenu (groups, _ ("Compression"), compressions);
  g_menu_append_submenu (groups, _ ("Wrapping"), wrappers);
  g_menu_append_submenu (groups, _ ("External Formatters"), formatters);
  g_menu_append_section (menu, NULL, G_MENU_MODEL (groups));
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static void
chosen_cb (Link *link, GVariant *id)
{
  kg_decoded_value_choose (link->bar->value, link - link->bar->links,
                           g_variant_get_string (id, NULL));
}

static void
detect_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  kg_decoded_value_choose (KG_CHAIN_BAR (widget)->value, 0, NULL);
}

static void
formatters_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  kg_formatters_dialog_show (widget);
}

static void
build_link (KgChainBar *self, Link *link)
{
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
  g_autoptr (GSimpleAction) codec =
      g_simple_action_new_stateful ("codec", G_VARIANT_TYPE_STRING, g_variant_new_string (""));

  link->bar = self;
  link->codec = codec;
  link->arrow = g_object_new (GTK_TYPE_LABEL, "label", "›", "accessible-role",
                              GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  link->button = g_object_new (GTK_TYPE_MENU_BUTTON, "has-frame", FALSE, "tooltip-text",
                               _ ("Choose How to Read the Value"), NULL);
  gtk_menu_button_set_child (link->button, g_object_new (GTK_TYPE_LABEL, NULL));
  gtk_menu_button_set_create_popup_func (link->button, create_popup_cb, NULL, NULL);
  gtk_widget_add_css_class (link->arrow, "dim-label");
  g_signal_connect_swapped (codec, "activate", G_CALLBACK (chosen_cb), link);
  g_action_map_add_action (G_ACTION_MAP (actions), G_ACTION (codec));
  gtk_widget_insert_action_group (GTK_WIDGET (link->button), "layer", G_ACTION_GROUP (actions));
  gtk_box_append (GTK_BOX (self), link->arrow);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (link->button));
}

static void
update (KgChainBar *self)
{
  KgChain *chain = kg_decoded_value_get_chain (self->value);
  guint length = kg_chain_get_length (chain);

  for (guint i = 0; i < KG_CODEC_MAX_LAYERS && (i < length || self->links[i].bar != NULL); i++)
    {
      Link *link = &self->links[i];

      if (link->bar == NULL)
        build_link (self, link);
      gtk_widget_set_visible (link->arrow, i > 0 && i < length);
      gtk_widget_set_visible (GTK_WIDGET (link->button), i < length);
      if (i >= length)
        continue;
      /* Short of room, the outer layers give way to the one that is shown. */
      g_object_set (gtk_menu_button_get_child (link->button), "label",
                    kg_chain_get_layer (chain, i)->name, "ellipsize",
                    i + 1 < length ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, NULL);
      gtk_menu_button_set_always_show_arrow (link->button, i + 1 == length);
      g_simple_action_set_state (link->codec,
                                 g_variant_new_string (kg_chain_get_layer (chain, i)->id));
    }
}

void
kg_chain_bar_set_value (KgChainBar *self, KgDecodedValue *value)
{
  self->value = g_object_ref (value);
  g_signal_connect_object (value, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
}

static void
kg_chain_bar_finalize (GObject *object)
{
  g_clear_object (&KG_CHAIN_BAR (object)->value);
  G_OBJECT_CLASS (kg_chain_bar_parent_class)->finalize (object);
}

static void
kg_chain_bar_class_init (KgChainBarClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_chain_bar_finalize;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "chain.detect", NULL, detect_action);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "chain.formatters", NULL,
                                   formatters_action);
}

static void
kg_chain_bar_init (KgChainBar *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "chain-bar");
}
