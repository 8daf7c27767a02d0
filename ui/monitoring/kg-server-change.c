#include "monitoring/kg-server-change.h"

#include "connections/kg-confirm.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-typing.h"

#include <glib/gi18n.h>

typedef struct
{
  KgServerChange change; /* its strings lie in @strings */
  GStringChunk *strings;
  GtkWidget *parent;
  KgDatabase *database;
  char *texts[KG_CHANGE_MAX_FIELDS + 1];
  GtkWidget *inputs[KG_CHANGE_MAX_FIELDS]; /* while the question is open */
  GtkWidget *everywhere_switch;
  gboolean everywhere;
} Asking;

static void ask (Asking *asking, const GError *problem);

static void
asking_free (Asking *asking)
{
  for (char **text = asking->texts; *text != NULL; text++)
    g_free (*text);
  g_string_chunk_free (asking->strings);
  g_object_unref (asking->parent);
  g_object_unref (asking->database);
  g_free (asking);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Asking, asking_free)

static void
sent_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Asking) asking = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);

  if (gtk_widget_get_root (asking->parent) == NULL)
    return;
  if (asking->change.done != NULL)
    asking->change.done (asking->parent);
  if (reply != NULL)
    kg_toast (asking->parent, "%s", asking->change.success);
  else if (asking->texts[0] != NULL)
    ask (g_steal_pointer (&asking), error);
  else
    kg_tell (asking->parent, _ ("The Command Failed"), error->message);
}

static void
read_inputs (Asking *asking)
{
  for (int i = 0; asking->texts[i] != NULL; i++)
    {
      GtkWidget *input = asking->inputs[i];

      g_free (asking->texts[i]);
      if (GTK_IS_SWITCH (input))
        asking->texts[i] = g_strdup (gtk_switch_get_active (GTK_SWITCH (input)) ? "on" : "off");
      else
        asking->texts[i] = g_strdup (gtk_editable_get_text (GTK_EDITABLE (input)));
    }
  if (asking->everywhere_switch != NULL)
    asking->everywhere = gtk_switch_get_active (GTK_SWITCH (asking->everywhere_switch));
}

static void
answered_cb (KgAnswer answer, gpointer user_data)
{
  Asking *asking = user_data;
  g_autoptr (GError) error = NULL;
  KgRequest *request;

  if (answer != KG_ANSWER_ACCEPT)
    {
      asking_free (asking);
      return;
    }
  read_inputs (asking);
  request = asking->change.build (asking->parent, asking->texts, asking->change.subject, &error);
  if (request == NULL)
    ask (asking, error);
  else if (asking->everywhere)
    kg_database_broadcast_async (asking->database, request, NULL, sent_cb, asking);
  else
    kg_database_send_to_async (asking->database, asking->change.address, request, NULL, sent_cb,
                               asking);
}

static GtkWidget *
add_input (GtkListBox *list, const char *title, KgFieldKind kind, const char *text)
{
  GtkWidget *input, *row;

  if (kind == KG_FIELD_SWITCH)
    {
      input = g_object_new (GTK_TYPE_SWITCH, "active", g_str_equal (text, "on"), "valign",
                            GTK_ALIGN_CENTER, NULL);
      row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "activatable-widget", input, NULL);
      adw_action_row_add_suffix (ADW_ACTION_ROW (row), input);
    }
  else
    input = row =
        g_object_new (kind == KG_FIELD_SECRET ? ADW_TYPE_PASSWORD_ENTRY_ROW : ADW_TYPE_ENTRY_ROW,
                      "title", title, "text", text, "activates-default", TRUE, NULL);
  gtk_list_box_append (list, row);
  return input;
}

static GtkWidget *
new_form (Asking *asking, const GError *problem)
{
  const KgField *fields = asking->change.fields;
  GtkWidget *form = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);
  GtkListBox *list =
      g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "width-request", 380,
                    "css-classes", (const char *[]){ "boxed-list", NULL }, NULL);

  for (int i = 0; fields[i].title != NULL; i++)
    asking->inputs[i] = add_input (list, fields[i].title, fields[i].kind, asking->texts[i]);
  if (asking->change.offer_cluster)
    asking->everywhere_switch = add_input (list, _ ("On Every Primary"), KG_FIELD_SWITCH,
                                           asking->everywhere ? "on" : "off");
  gtk_box_append (GTK_BOX (form), GTK_WIDGET (list));
  if (problem != NULL)
    {
      g_autofree char *text = g_utf8_make_valid (problem->message, -1);

      gtk_box_append (GTK_BOX (form),
                      g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                                    PANGO_WRAP_WORD_CHAR, "max-width-chars", 40, "xalign", 0.0,
                                    "css-classes", (const char *[]){ "error", NULL }, NULL));
    }
  return form;
}

static void
ask (Asking *asking, const GError *problem)
{
  const KgServerChange *change = &asking->change;
  KgQuestion question = { change->heading, change->body, NULL, change->verb, change->destructive };

  if (asking->texts[0] != NULL || change->offer_cluster || problem != NULL)
    question.typing = question.child = new_form (asking, problem);
  /* After a refusal, the entries start with what was typed. */
  if (question.typing != NULL && problem == NULL)
    kg_typing_mark_kept (question.typing);
  kg_confirm_change (asking->parent, kg_database_get_session (asking->database), &question,
                     answered_cb, asking);
}

void
kg_server_change_ask (gpointer parent, KgDatabase *database, const KgServerChange *change)
{
  Asking *asking = g_new0 (Asking, 1);
  KgServerChange *copy = &asking->change;
  const char **strings[] = { &copy->heading, &copy->body,    &copy->verb,
                             &copy->address, &copy->subject, &copy->success };

  *copy = *change;
  asking->strings = g_string_chunk_new (256);
  asking->parent = g_object_ref (parent);
  asking->database = g_object_ref (database);
  for (gsize i = 0; i < G_N_ELEMENTS (strings); i++)
    if (*strings[i] != NULL)
      *strings[i] = g_string_chunk_insert (asking->strings, *strings[i]);
  for (int i = 0; change->fields[i].title != NULL; i++)
    asking->texts[i] = g_strdup (change->fields[i].text != NULL ? change->fields[i].text : "");
  copy->offer_cluster &=
      kg_session_get_topology (kg_database_get_session (database)) == KG_TOPOLOGY_CLUSTER;
  asking->everywhere = copy->offer_cluster || change->address == NULL;
  ask (asking, NULL);
}

KgRequest *
kg_server_change_parse (gpointer parent, GStrv texts, const char *subject, GError **error)
{
  return kg_request_parse (subject, error);
}
