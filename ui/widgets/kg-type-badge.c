#include "widgets/kg-type-badge.h"

#include <glib/gi18n.h>

struct _KgTypeBadge
{
  AdwBin parent_instance;
  GtkLabel *label;
};

G_DEFINE_FINAL_TYPE (KgTypeBadge, kg_type_badge, ADW_TYPE_BIN)

static const struct
{
  const char *type;
  const char *text;
  const char *style;
} known_types[] = {
  { "string", "STRING", "string" }, { "hash", "HASH", "hash" }, { "list", "LIST", "list" },
  { "set", "SET", "set" },          { "zset", "ZSET", "zset" }, { "stream", "STREAM", "stream" },
  { "ReJSON-RL", "JSON", "json" },
};

static void
show (KgTypeBadge *self, const char *text, const char *style)
{
  const char *classes[] = { "type-badge", style, NULL };

  if (text[0] != '\0' && g_str_equal (text, gtk_label_get_text (self->label)))
    return;
  gtk_label_set_text (self->label, text);
  gtk_widget_set_css_classes (GTK_WIDGET (self->label), classes);
}

static void
kg_type_badge_class_init (KgTypeBadgeClass *klass)
{
}

static void
kg_type_badge_init (KgTypeBadge *self)
{
  self->label = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", 7,
                              "max-width-chars", 10, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->label));
  gtk_widget_set_valign (GTK_WIDGET (self), GTK_ALIGN_CENTER);
  show (self, "", NULL);
}

GtkWidget *
kg_type_badge_new (void)
{
  return g_object_new (KG_TYPE_TYPE_BADGE, NULL);
}

void
kg_type_badge_set_key_type (KgTypeBadge *self, const char *type)
{
  g_autofree char *valid = NULL;
  g_autofree char *upper = NULL;

  g_return_if_fail (KG_IS_TYPE_BADGE (self));

  for (gsize i = 0; i < G_N_ELEMENTS (known_types); i++)
    if (g_strcmp0 (type, known_types[i].type) == 0)
      {
        show (self, known_types[i].text, known_types[i].style);
        return;
      }

  valid = g_utf8_make_valid (type != NULL ? type : "", -1);
  upper = g_ascii_strup (valid, -1);
  /* Translators: a short badge on a key that has expired or was deleted. */
  show (self, g_str_equal (valid, "none") ? _ ("GONE") : upper, NULL);
}
