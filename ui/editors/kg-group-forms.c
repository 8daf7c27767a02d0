#include "editors/kg-group-forms.h"

#include "editors/kg-columns.h"
#include "editors/kg-form.h"
#include "kg-range.h"

#include <glib/gi18n.h>

enum
{
  START_NEW,
  START_ALL,
  START_AFTER,
};

static KgForm *
new_form (GtkWidget *parent,
          KgKey *key,
          GBytes *group,
          const char *title,
          const char *verb,
          KgFormFunc func)
{
  KgForm *form =
      kg_form_new (parent, kg_key_get_database (key), kg_key_get_name (key), title, verb, func);

  if (group != NULL)
    g_object_set_data_full (G_OBJECT (form), "group", g_bytes_ref (group),
                            (GDestroyNotify) g_bytes_unref);
  return form;
}

static GBytes *
dup_name (KgForm *form, GError **error)
{
  if (kg_form_get_text (form, "name")[0] == '\0')
    return kg_refuse (error, _ ("A name is needed."));
  return kg_form_dup_bytes (form, "name", error);
}

static void
start_changed_cb (KgForm *form)
{
  gtk_widget_set_visible (kg_form_get_row (form, "id"),
                          kg_form_get_choice (form, "start") == START_AFTER);
}

static void
add_start_rows (KgForm *form)
{
  const char *const starts[] = { _ ("New entries only"), _ ("All entries"), _ ("Entries after…"),
                                 NULL };

  g_signal_connect_object (kg_form_add_choice (form, "start", _ ("Deliver"), starts),
                           "notify::selected", G_CALLBACK (start_changed_cb), form,
                           G_CONNECT_SWAPPED);
  kg_form_add_text (form, "id", _ ("ID or Time"), NULL);
  start_changed_cb (form);
}

static KgEdit *
make_start (KgForm *form, const char *command, GBytes *group, GError **error)
{
  guint start = kg_form_get_choice (form, "start");
  g_autofree char *id = start == START_AFTER
                            ? kg_entry_id_parse (kg_form_get_text (form, "id"), FALSE, error)
                            : g_strdup (start == START_NEW ? "$" : "0");
  KgRequest *request;
  KgEdit *edit;

  if (id == NULL)
    return NULL;

  request = kg_request_new (command, kg_form_get_key (form), group, NULL);
  kg_request_add_text (request, id);
  edit = kg_edit_new (kg_form_get_key (form), "stream");
  kg_edit_add_command (edit, request);
  return edit;
}

static KgEdit *
make_group (KgForm *form, char **description, GError **error)
{
  g_autoptr (GBytes) group = dup_name (form, error);

  if (group == NULL)
    return NULL;
  *description = kg_sentence_about (_ ("Created the group “%s”"), group);
  return make_start (form, "XGROUP CREATE", group, error);
}

void
kg_group_form_present_new (GtkWidget *parent, KgKey *key)
{
  KgForm *form = new_form (parent, key, NULL, _ ("New Consumer Group"), _ ("C_reate"), make_group);

  kg_form_add_text (form, "name", _ ("Name"), NULL);
  add_start_rows (form);
  kg_form_present (form);
}

static KgEdit *
make_position (KgForm *form, char **description, GError **error)
{
  GBytes *group = g_object_get_data (G_OBJECT (form), "group");

  *description = kg_sentence_about (_ ("Moved the group “%s”"), group);
  return make_start (form, "XGROUP SETID", group, error);
}

void
kg_group_form_present_position (GtkWidget *parent, KgKey *key, GBytes *group)
{
  KgForm *form = new_form (parent, key, group, _ ("Move Group"), _ ("_Move"), make_position);

  add_start_rows (form);
  kg_form_set_hint (form, _ ("The group skips or repeats the entries in between."));
  kg_form_present (form);
}

KgEdit *
kg_pending_new_edit (GBytes *key, GBytes *group, GPtrArray *pending, GBytes *consumer)
{
  KgEdit *edit = kg_edit_new (key, "stream");

  for (guint i = 0; i < pending->len; i++)
    {
      KgElement *row = pending->pdata[i];

      kg_edit_change_pending (edit, group, row->name, row->value, consumer);
    }
  return edit;
}

static KgEdit *
make_claim (KgForm *form, char **description, GError **error)
{
  GPtrArray *pending = g_object_get_data (G_OBJECT (form), "pending");
  g_autoptr (GBytes) consumer = dup_name (form, error);

  if (consumer == NULL)
    return NULL;
  *description = kg_sentence_about (_ ("Claimed for “%s”"), consumer);
  return kg_pending_new_edit (kg_form_get_key (form), g_object_get_data (G_OBJECT (form), "group"),
                              pending, consumer);
}

void
kg_group_form_present_claim (GtkWidget *parent, KgKey *key, GBytes *group, GPtrArray *pending)
{
  KgForm *form = new_form (parent, key, group, _ ("Claim Entries"), _ ("C_laim"), make_claim);

  g_object_set_data_full (G_OBJECT (form), "pending", pending, (GDestroyNotify) g_ptr_array_unref);
  kg_form_add_text (form, "name", _ ("For the Consumer"), NULL);
  kg_form_present (form);
}
