#include "connections/kg-confirm.h"

#include <glib/gi18n.h>

static void
answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;

  g_task_return_boolean (task, answer == KG_ANSWER_ACCEPT);
}

static void
name_changed_cb (GtkEditable *entry, GtkWidget *dialog)
{
  const char *name = g_object_get_data (G_OBJECT (entry), "name-to-type");

  kg_ask_set_can_accept (dialog, g_str_equal (gtk_editable_get_text (entry), name));
}

static GtkWidget *
new_name_check (KgProfile *profile, GtkWidget **entry)
{
  char *name = kg_profile_dup_title (profile);
  g_autofree char *request =
      g_strdup_printf (_ ("This is a production connection.\nType “%s” to go on."), name);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 9);

  *entry = gtk_entry_new ();
  g_object_set_data_full (G_OBJECT (*entry), "name-to-type", name, g_free);
  gtk_accessible_update_property (GTK_ACCESSIBLE (*entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Connection name"), -1);
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", request, "wrap", TRUE, "justify",
                                GTK_JUSTIFY_CENTER, "max-width-chars", 40, "css-classes",
                                (const char *[]){ "error", "heading", NULL }, NULL));
  gtk_box_append (GTK_BOX (box), *entry);
  return box;
}

void
kg_confirm_change (GtkWidget *parent,
                   KgSession *session,
                   const KgQuestion *question,
                   KgAnswerFunc callback,
                   gpointer user_data)
{
  KgProfile *profile = kg_session_get_profile (session);
  KgQuestion guarded = *question;
  GtkWidget *entry, *dialog;

  if (!profile->production)
    {
      kg_ask (parent, question, callback, user_data);
      return;
    }
  guarded.destructive = TRUE;
  guarded.child = new_name_check (profile, &entry);
  if (question->child != NULL)
    gtk_box_prepend (GTK_BOX (guarded.child), question->child);
  dialog = kg_ask (parent, &guarded, callback, user_data);
  kg_ask_set_can_accept (dialog, FALSE);
  g_signal_connect_object (entry, "changed", G_CALLBACK (name_changed_cb), dialog, 0);
}

void
kg_confirm_destructive_with_child_async (GtkWidget *parent,
                                         KgSession *session,
                                         const char *heading,
                                         const char *body,
                                         GtkWidget *child,
                                         const char *verb,
                                         GAsyncReadyCallback callback,
                                         gpointer user_data)
{
  kg_confirm_change (parent, session, &(KgQuestion){ heading, body, child, verb, TRUE },
                     answered_cb, g_task_new (parent, NULL, callback, user_data));
}

void
kg_confirm_destructive_async (GtkWidget *parent,
                              KgSession *session,
                              const char *heading,
                              const char *body,
                              const char *verb,
                              GAsyncReadyCallback callback,
                              gpointer user_data)
{
  kg_confirm_destructive_with_child_async (parent, session, heading, body, NULL, verb, callback,
                                           user_data);
}

gboolean
kg_confirm_destructive_finish (GAsyncResult *result)
{
  return g_task_propagate_boolean (G_TASK (result), NULL);
}
