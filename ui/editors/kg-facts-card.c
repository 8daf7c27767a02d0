#include "editors/kg-facts-card.h"

#include "editors/kg-ticker.h"
#include "kg-units.h"
#include "widgets/kg-format.h"

#include <glib/gi18n.h>

struct _KgFactsCard
{
  AdwBin parent_instance;

  GtkLabel *title;
  GtkFlowBox *box;
  GArray *facts;
};

G_DEFINE_FINAL_TYPE (KgFactsCard, kg_facts_card, ADW_TYPE_BIN)

static GtkWidget *
add_label (GtkWidget *box, const char *style)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                   "max-width-chars", 48, NULL);

  gtk_widget_add_css_class (label, style);
  gtk_box_append (GTK_BOX (box), label);
  return label;
}

static GtkWidget *
ensure_item (KgFactsCard *self, guint position)
{
  GtkFlowBoxChild *child = gtk_flow_box_get_child_at_index (self->box, position);
  GtkWidget *item;

  if (child != NULL)
    return gtk_flow_box_child_get_child (child);

  item = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  gtk_widget_add_css_class (add_label (item, "caption"), "dim-label");
  add_label (item, "numeric");
  gtk_flow_box_append (self->box, item);
  return item;
}

/* Times to come are counted down in their caption. */
static void
show_facts (gpointer widget)
{
  KgFactsCard *self = widget;
  gint64 now = g_get_real_time () / 1000;
  gboolean counts_down = FALSE;
  GtkFlowBoxChild *extra;

  for (guint i = 0; i < self->facts->len; i++)
    {
      const KgFact *fact = &g_array_index (self->facts, KgFact, i);
      GtkWidget *item = ensure_item (self, i);
      g_autofree char *time = fact->text == NULL ? kg_time_format (fact->time, FALSE) : NULL;
      g_autofree char *left = fact->time > now ? kg_format_ttl (fact->time - now) : NULL;
      /* Translators: a caption and the time left, as in “Expires, in 29:41”. */
      g_autofree char *caption = left ? g_strdup_printf (_ ("%s, in %s"), fact->label, left) : NULL;

      gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (item)),
                          caption != NULL ? caption : fact->label);
      gtk_label_set_text (GTK_LABEL (gtk_widget_get_last_child (item)), time ? time : fact->text);
      counts_down |= left != NULL;
    }
  while ((extra = gtk_flow_box_get_child_at_index (self->box, self->facts->len)) != NULL)
    gtk_flow_box_remove (self->box, GTK_WIDGET (extra));
  gtk_widget_set_visible (GTK_WIDGET (self->box), self->facts->len > 0);
  kg_ticker_set (self, show_facts, counts_down ? 1000 : 0);
}

void
kg_facts_card_set (KgFactsCard *self, const char *title, GArray *facts)
{
  g_clear_pointer (&self->facts, g_array_unref);
  self->facts = facts;
  gtk_label_set_text (self->title, title != NULL ? title : "");
  show_facts (self);
  gtk_widget_set_visible (GTK_WIDGET (self), title != NULL);
}

void
kg_facts_card_set_role (KgFactsCard *self, const KgRole *role, KgKey *key, GListModel *rows)
{
  kg_facts_card_set (self, role != NULL ? _ (role->title) : NULL,
                     kg_role_describe (role, key, rows));
}

static void
kg_facts_card_finalize (GObject *object)
{
  g_clear_pointer (&KG_FACTS_CARD (object)->facts, g_array_unref);
  G_OBJECT_CLASS (kg_facts_card_parent_class)->finalize (object);
}

static void
kg_facts_card_class_init (KgFactsCardClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_facts_card_finalize;
}

static void
kg_facts_card_init (KgFactsCard *self)
{
  GtkWidget *content = gtk_box_new (GTK_ORIENTATION_VERTICAL, 4);

  self->title = GTK_LABEL (add_label (content, "heading"));
  self->box = g_object_new (GTK_TYPE_FLOW_BOX, "selection-mode", GTK_SELECTION_NONE,
                            "column-spacing", 18, "row-spacing", 4, NULL);
  gtk_box_append (GTK_BOX (content), GTK_WIDGET (self->box));
  adw_bin_set_child (ADW_BIN (self), content);
  gtk_widget_add_css_class (GTK_WIDGET (self), "facts-card");
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}
