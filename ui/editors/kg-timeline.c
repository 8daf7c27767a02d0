#include "editors/kg-timeline.h"

#include "editors/kg-columns.h"
#include "kg-bytes.h"
#include "kg-cancellable.h"
#include "widgets/kg-containers.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define LISTED_CHANGES 100

struct _KgTimeline
{
  KgEditor parent_instance;

  GtkStack *stack;
  AdwStatusPage *status;
  GtkWidget *scrolled;
  GtkListBox *list;
  GtkWidget *more;
  GCancellable *reading;
};

G_DEFINE_FINAL_TYPE (KgTimeline, kg_timeline, KG_TYPE_EDITOR)

static char *
dup_property (KgElement *change, const char *property)
{
  GBytes *value = kg_element_lookup (change, property);

  return kg_bytes_get_size (value) > 0 ? kg_cell_preview (value) : NULL;
}

static char *
describe_event (KgElement *change)
{
  g_autofree char *event = dup_property (change, "event");
  g_autofree char *command = dup_property (change, "command");
  g_autofree char *upper = command != NULL ? g_ascii_strup (command, -1) : NULL;
  const char *what = g_strcmp0 (event, "expired") == 0       ? _ ("Expired")
                     : g_strcmp0 (event, "evicted") == 0     ? _ ("Evicted")
                     : g_strcmp0 (event, "del") == 0         ? _ ("Deleted")
                     : g_strcmp0 (event, "flush") == 0       ? _ ("Flushed")
                     : g_strcmp0 (event, "expire") == 0      ? _ ("TTL set")
                     : g_strcmp0 (event, "persist") == 0     ? _ ("TTL removed")
                     : g_strcmp0 (event, "rename_from") == 0 ? _ ("Renamed away")
                                                             : _ ("Written");

  if (upper == NULL)
    return g_strdup (what);
  /* Translators: what happened and the command, as in “Deleted by UNLINK”. */
  return g_strdup_printf (kg_bytes_to_integer (kg_element_lookup (change, "script")) != 0
                              ? _ ("%s by %s in a script")
                              : _ ("%s by %s"),
                          what, upper);
}

static char *
describe_client (KgElement *change)
{
  static const char *const properties[] = { "name", "library", "user", "address" };
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (properties); i++)
    {
      g_autofree char *part = dup_property (change, properties[i]);

      if (part != NULL)
        g_string_append (g_string_append (text, text->len > 0 ? " · " : ""), part);
    }
  return g_string_free (text->len > 0 ? text : g_string_append (text, _ ("The server itself")),
                        FALSE);
}

/* Takes @text. */
static GtkWidget *
add_label (GtkWidget *box, char *text, const char *style)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, NULL);

  gtk_widget_add_css_class (label, style);
  gtk_box_append (GTK_BOX (box), label);
  g_free (text);
  return label;
}

static GtkWidget *
new_row (const KgReply *reply)
{
  static const char *const endings[] = {
    "del", "expired", "evicted", "flush", "rename_from", NULL
  };
  g_autoptr (KgElement) change = kg_element_new_record (reply);
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *dot = g_object_new (ADW_TYPE_BIN, "valign", GTK_ALIGN_START, NULL);
  GtkWidget *lines = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  gtk_widget_set_valign (
      add_label (row,
                 kg_time_format (kg_bytes_to_integer (kg_element_lookup (change, "time")), TRUE),
                 "numeric"),
      GTK_ALIGN_START);
  gtk_widget_add_css_class (dot, "dot");
  if (g_strv_contains (endings, kg_reply_get_data (kg_reply_lookup (reply, "event"), NULL)))
    gtk_widget_add_css_class (dot, "ending");
  gtk_box_append (GTK_BOX (row), dot);
  gtk_widget_add_css_class (lines, "lines");
  gtk_label_set_ellipsize (GTK_LABEL (add_label (lines, describe_event (change), "heading")),
                           PANGO_ELLIPSIZE_END);
  gtk_label_set_ellipsize (GTK_LABEL (add_label (lines, describe_client (change), "dim-label")),
                           PANGO_ELLIPSIZE_END);
  gtk_box_append (GTK_BOX (row), lines);
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", row, "activatable", FALSE, NULL);
}

static void
list_changes (KgTimeline *self, const KgReply *reply)
{
  gsize n_changes = kg_reply_get_length (reply);

  kg_list_box_clear (self->list);
  for (gsize i = 0; i < MIN (n_changes, LISTED_CHANGES); i++)
    gtk_list_box_append (self->list, new_row (kg_reply_get_element (reply, i)));
  gtk_widget_set_visible (self->more, n_changes > LISTED_CHANGES);
  gtk_stack_set_visible_child (self->stack, self->scrolled);
}

static void
read_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  g_autofree char *markup = NULL;
  KgTimeline *self = data;

  if (kg_error_is_cancelled (error))
    return;

  g_clear_object (&self->reading);
  if (reply != NULL && kg_reply_get_length (reply) > 0)
    {
      list_changes (self, reply);
      return;
    }

  markup = kg_format_markup (
      error != NULL
          ? error->message
          : _ ("The server remembers only its latest changes, and none from before it started."));
  adw_status_page_set_description (self->status, markup);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->status));
}

static void
kg_timeline_reload (KgEditor *editor, gboolean after_write)
{
  KgKey *key = kg_editor_get_key (editor);
  KgRequest *request = kg_request_new (KG_TIMELINE_COMMAND, kg_key_get_name (key), NULL);

  kg_request_add_text (request, "COUNT");
  kg_request_add_integer (request, LISTED_CHANGES + 1);
  kg_database_send_async (kg_key_get_database (key), request,
                          kg_cancellable_renew (&KG_TIMELINE (editor)->reading), read_cb, editor);
}

static void
kg_timeline_dispose (GObject *object)
{
  kg_cancellable_end (&KG_TIMELINE (object)->reading);
  G_OBJECT_CLASS (kg_timeline_parent_class)->dispose (object);
}

static void
kg_timeline_class_init (KgTimelineClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_timeline_dispose;
  KG_EDITOR_CLASS (klass)->reload = kg_timeline_reload;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/editors/kg-timeline.ui");
  gtk_widget_class_bind_template_child (widget_class, KgTimeline, stack);
  gtk_widget_class_bind_template_child (widget_class, KgTimeline, status);
  gtk_widget_class_bind_template_child (widget_class, KgTimeline, scrolled);
  gtk_widget_class_bind_template_child (widget_class, KgTimeline, list);
  gtk_widget_class_bind_template_child (widget_class, KgTimeline, more);
}

static void
kg_timeline_init (KgTimeline *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
