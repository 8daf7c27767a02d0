#include "editors/value/kg-value-finder.h"

#include "kg-cancellable.h"
#include "kg-search.h"
#include "widgets/kg-format.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

struct _KgValueFinder
{
  GtkBox parent_instance;
  GtkEditable *entry;
  GtkLabel *count;
  KgDecodedValue *value;
  GCancellable *searching;
  GArray *matches;  /* of the present chain and draft, or NULL */
  int current;      /* -1 until the user goes to one */
  int pending_step; /* where to go once there are matches */
};

G_DEFINE_FINAL_TYPE (KgValueFinder, kg_value_finder, GTK_TYPE_BOX)

static guint found_signal;
static guint closed_signal;

typedef struct
{
  KgChain *chain;
  GBytes *content;
  char *query;
} Search;

static void
free_search (Search *search)
{
  kg_chain_unref (search->chain);
  g_bytes_unref (search->content);
  g_free (search->query);
  g_free (search);
}

static void
update_count (KgValueFinder *self)
{
  guint count = self->matches->len;
  g_autofree char *number = kg_format_count (count);
  g_autofree char *total = g_strconcat (number, count == KG_SEARCH_MAX_MATCHES ? "+" : "", NULL);
  g_autofree char *place = kg_format_count (self->current + 1);
  g_autofree char *text = self->current >= 0
                              ? g_strdup_printf (_ ("%s of %s"), place, total)
                              : g_strdup_printf (ngettext ("%s match", "%s matches", count), total);

  gtk_label_set_text (self->count, count > 0 ? text : _ ("No matches"));
}

static void
go (KgValueFinder *self, int step)
{
  self->pending_step = self->searching != NULL ? step : 0;
  if (self->matches == NULL)
    return;
  if (self->matches->len > 0 && step != 0)
    {
      self->current = (MAX (self->current + step, -1) + self->matches->len) % self->matches->len;
      g_signal_emit (self, found_signal, 0, &g_array_index (self->matches, KgMatch, self->current));
    }
  update_count (self);
}

static void
search_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Search *search = data;

  g_task_return_pointer (task,
                         kg_search (search->chain, search->content, search->query, cancellable),
                         (GDestroyNotify) g_array_unref);
}

static void
searched_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  GArray *matches = g_task_propagate_pointer (G_TASK (result), NULL);
  KgValueFinder *self = data;

  if (matches == NULL)
    return;
  g_clear_object (&self->searching);
  self->matches = matches;
  go (self, self->pending_step);
}

static void
forget (KgValueFinder *self)
{
  kg_cancellable_end (&self->searching);
  g_clear_pointer (&self->matches, g_array_unref);
  self->current = -1;
}

static void
search_again (KgValueFinder *self)
{
  const char *query = gtk_editable_get_text (self->entry);
  g_autoptr (GTask) task = NULL;
  Search *search;

  forget (self);
  if (query[0] == '\0' || !gtk_widget_get_visible (GTK_WIDGET (self)))
    {
      self->pending_step = 0;
      gtk_label_set_text (self->count, "");
      return;
    }
  search = g_new (Search, 1);
  search->chain = kg_chain_ref (kg_decoded_value_get_chain (self->value));
  search->content = g_bytes_ref (kg_draft_get_bytes (kg_decoded_value_get_draft (self->value)));
  search->query = g_strdup (query);
  self->searching = g_cancellable_new ();
  task = g_task_new (NULL, self->searching, searched_cb, self);
  g_task_set_task_data (task, search, (GDestroyNotify) free_search);
  g_task_run_in_thread (task, search_thread);
}

static void
query_changed_cb (KgValueFinder *self)
{
  self->pending_step = 1;
  search_again (self);
}

static void
next_cb (KgValueFinder *self)
{
  go (self, 1);
}

static void
previous_cb (KgValueFinder *self)
{
  go (self, -1);
}

static void
stop_cb (KgValueFinder *self)
{
  g_signal_emit (self, closed_signal, 0);
}

void
kg_value_finder_set_value (KgValueFinder *self, KgDecodedValue *value)
{
  self->value = g_object_ref (value);
  g_signal_connect_object (value, "changed", G_CALLBACK (search_again), self, G_CONNECT_SWAPPED);
  g_signal_connect (self, "notify::visible", G_CALLBACK (search_again), NULL);
}

static gboolean
kg_value_finder_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (KG_VALUE_FINDER (widget)->entry));
}

static void
kg_value_finder_dispose (GObject *object)
{
  KgValueFinder *self = KG_VALUE_FINDER (object);

  forget (self);
  g_clear_object (&self->value);
  G_OBJECT_CLASS (kg_value_finder_parent_class)->dispose (object);
}

static void
kg_value_finder_class_init (KgValueFinderClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_value_finder_dispose;
  kg_keyboard_set_grab_focus (klass, kg_value_finder_grab_focus);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/value/kg-value-finder.ui");
  gtk_widget_class_bind_template_child (widget_class, KgValueFinder, entry);
  gtk_widget_class_bind_template_child (widget_class, KgValueFinder, count);
  gtk_widget_class_bind_template_callback (widget_class, query_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, next_cb);
  gtk_widget_class_bind_template_callback (widget_class, previous_cb);
  gtk_widget_class_bind_template_callback (widget_class, stop_cb);
  found_signal = g_signal_new ("found", KG_TYPE_VALUE_FINDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  closed_signal = g_signal_new ("closed", KG_TYPE_VALUE_FINDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void
kg_value_finder_init (KgValueFinder *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
