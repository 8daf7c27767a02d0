#include "editors/kg-query-bar.h"

#include "kg-bytes.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

struct _KgQueryBar
{
  AdwBin parent_instance;

  GtkSearchEntry *filter;
  GtkMenuButton *range_button;
  GtkWidget *sorted_options;
  GtkDropDown *range_by;
  GtkDropDown *scores;
  GtkEntry *from;
  GtkEntry *to;
  GtkLabel *problem;
  GtkWidget *order;

  KgKey *key;
  KgKind kind;
  KgQuery query;
  GBytes *sample;
  gboolean has_range;
  gboolean scores_chosen;
  gboolean suggesting;
};

G_DEFINE_FINAL_TYPE (KgQueryBar, kg_query_bar, ADW_TYPE_BIN)

static guint query_changed_signal, scores_changed_signal;

static const char *
get_text (gpointer editable)
{
  return gtk_editable_get_text (editable);
}

static gboolean
is_by_rank (KgQueryBar *self)
{
  return gtk_drop_down_get_selected (self->range_by) == 1;
}

static gboolean
read_range (KgQueryBar *self, KgQuery *query, GError **error)
{
  const char *from = get_text (self->from), *to = get_text (self->to);

  if (self->kind == KG_KIND_LIST)
    return kg_range_read_indexes (query, from, to, kg_key_get_length (self->key), error);
  if (self->kind == KG_KIND_STREAM)
    return kg_range_read_ids (query, from, to, error);
  if (is_by_rank (self))
    return kg_range_read_ranks (query, from, to, error);
  return kg_range_read_scores (query, from, to, self->sample, error);
}

static void
show_order (KgQueryBar *self)
{
  gboolean reverse = self->query.reverse;
  const char *now =
      self->kind == KG_KIND_STREAM ? (reverse ? _ ("Newest First") : _ ("Oldest First"))
      : self->kind == KG_KIND_ZSET ? (reverse ? _ ("Highest First") : _ ("Lowest First"))
      : reverse                    ? _ ("From the End")
                                   : _ ("From the Start");

  gtk_button_set_icon_name (GTK_BUTTON (self->order), reverse ? "view-sort-descending-symbolic"
                                                              : "view-sort-ascending-symbolic");
  gtk_widget_set_tooltip_text (self->order, now);
}

static void
apply (KgQueryBar *self, gboolean reverse)
{
  g_auto (KgQuery) query = { .filter = g_strdup (get_text (self->filter)), .reverse = reverse };
  g_autoptr (GError) error = NULL;

  gtk_widget_set_visible (GTK_WIDGET (self->problem), !read_range (self, &query, &error));
  if (error != NULL)
    {
      gtk_label_set_text (self->problem, error->message);
      gtk_menu_button_popup (self->range_button);
      return;
    }

  kg_query_clear (&self->query);
  kg_query_copy (&self->query, &query);
  self->has_range = get_text (self->from)[0] != '\0' || get_text (self->to)[0] != '\0';
  if (self->has_range)
    gtk_widget_add_css_class (GTK_WIDGET (self->range_button), "narrowed");
  else
    gtk_widget_remove_css_class (GTK_WIDGET (self->range_button), "narrowed");
  gtk_menu_button_popdown (self->range_button);
  show_order (self);
  g_signal_emit (self, query_changed_signal, 0);
}

static void
apply_cb (KgQueryBar *self)
{
  apply (self, self->query.reverse);
}

static void
filter_changed_cb (KgQueryBar *self)
{
  if (!g_str_equal (get_text (self->filter), self->query.filter ? self->query.filter : ""))
    apply_cb (self);
}

static void
stop_search_cb (KgQueryBar *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->filter), "");
}

static void
order_clicked_cb (KgQueryBar *self)
{
  apply (self, !self->query.reverse);
}

static void
clear_range (KgQueryBar *self, gboolean reverse)
{
  gtk_editable_set_text (GTK_EDITABLE (self->from), "");
  gtk_editable_set_text (GTK_EDITABLE (self->to), "");
  apply (self, reverse);
}

static void
clear_clicked_cb (KgQueryBar *self)
{
  clear_range (self, self->query.reverse);
}

void
kg_query_bar_show_newest (KgQueryBar *self)
{
  if (self->has_range || !self->query.reverse)
    clear_range (self, TRUE);
}

static void
show_examples (KgQueryBar *self)
{
  const char *example = self->kind == KG_KIND_LIST                        ? _ ("Index")
                        : self->kind == KG_KIND_STREAM                    ? _ ("ID or time")
                        : is_by_rank (self)                               ? _ ("Rank")
                        : kg_query_bar_get_scores (self) == KG_SCORE_TIME ? _ ("Score or time")
                                                                          : _ ("Score");

  gtk_entry_set_placeholder_text (self->from, example);
  gtk_entry_set_placeholder_text (self->to, example);
}

static void
scores_changed_cb (KgQueryBar *self)
{
  show_examples (self);
  if (self->suggesting)
    return;

  self->scores_chosen = TRUE;
  g_signal_emit (self, scores_changed_signal, 0);
}

void
kg_query_bar_suggest_scores (KgQueryBar *self, KgScoreStyle style, GBytes *sample)
{
  kg_bytes_set (&self->sample, sample);
  self->suggesting = TRUE;
  if (!self->scores_chosen)
    gtk_drop_down_set_selected (self->scores, style);
  self->suggesting = FALSE;
}

KgScoreStyle
kg_query_bar_get_scores (KgQueryBar *self)
{
  return gtk_drop_down_get_selected (self->scores);
}

void
kg_query_bar_set_key (KgQueryBar *self, KgKey *key)
{
  KgKind kind = kg_key_get_kind (key);
  gboolean is_ordered = kind != KG_KIND_HASH && kind != KG_KIND_SET;
  const char *placeholder = kind == KG_KIND_HASH     ? _ ("Filter fields and values")
                            : kind == KG_KIND_LIST   ? _ ("Filter items")
                            : kind == KG_KIND_STREAM ? _ ("Filter entries")
                                                     : _ ("Filter members");

  self->key = g_object_ref (key);
  self->kind = kind;
  self->query.reverse = kind == KG_KIND_STREAM;
  g_object_set (self->filter, "placeholder-text", placeholder, NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->range_button), is_ordered);
  gtk_widget_set_visible (self->order, is_ordered);
  gtk_widget_set_visible (self->sorted_options, kind == KG_KIND_ZSET);
  show_examples (self);
  show_order (self);
}

const KgQuery *
kg_query_bar_get_query (KgQueryBar *self)
{
  return &self->query;
}

gboolean
kg_query_bar_is_narrowed (KgQueryBar *self)
{
  return self->has_range || (self->query.filter != NULL && self->query.filter[0] != '\0');
}

static gboolean
kg_query_bar_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (KG_QUERY_BAR (widget)->filter));
}

static void
kg_query_bar_finalize (GObject *object)
{
  KgQueryBar *self = KG_QUERY_BAR (object);

  g_clear_object (&self->key);
  kg_query_clear (&self->query);
  g_bytes_unref (self->sample);
  G_OBJECT_CLASS (kg_query_bar_parent_class)->finalize (object);
}

static void
kg_query_bar_class_init (KgQueryBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kg_query_bar_finalize;
  kg_keyboard_set_grab_focus (klass, kg_query_bar_grab_focus);
  query_changed_signal = g_signal_new ("query-changed", KG_TYPE_QUERY_BAR, G_SIGNAL_RUN_LAST, 0,
                                       NULL, NULL, NULL, G_TYPE_NONE, 0);
  scores_changed_signal = g_signal_new ("scores-changed", KG_TYPE_QUERY_BAR, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/editors/kg-query-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, KgQueryBar, filter);
  gtk_widget_class_bind_template_child (widget_class, KgQueryBar, range_button);
  gtk_widget_class_bind_template_child (widget_class, KgQueryBar, sorted_options);
  gtk_widget_class_bind_template_child (widget_class, KgQueryBar, range_by);
  gtk_widget_class_bind_template_child (widget_class, KgQueryBar, scores);
  gtk_widget_class_bind_template_child (widget_class, KgQueryBar, from);
  gtk_widget_class_bind_template_child (widget_class, KgQueryBar, to);
  gtk_widget_class_bind_template_child (widget_class, KgQueryBar, problem);
  gtk_widget_class_bind_template_child (widget_class, KgQueryBar, order);
  gtk_widget_class_bind_template_callback (widget_class, apply_cb);
  gtk_widget_class_bind_template_callback (widget_class, clear_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, filter_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, stop_search_cb);
  gtk_widget_class_bind_template_callback (widget_class, order_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, scores_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, show_examples);
}

static void
kg_query_bar_init (KgQueryBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
