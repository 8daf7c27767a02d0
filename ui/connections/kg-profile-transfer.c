#include "connections/kg-profile-transfer.h"

#include "connections/kg-connection-row.h"
#include "kg-import.h"
#include "kg-keyring.h"
#include "kg-private-file.h"
#include "kg-profile-json.h"
#include "widgets/kg-containers.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

#define MAX_NOTES_SHOWN 20

typedef struct
{
  GtkWidget *parent;
  KgProfileStore *store;
  GPtrArray *profiles;
  GPtrArray *checks; /* a GtkCheckButton for each profile, while the user chooses */
  GtkWidget *dialog;
  GtkWidget *secrets_check;
  gboolean with_secrets;
  guint position; /* of the profile that the keyring is working on */
  char *path;
} Transfer;

static Transfer *
transfer_new (GtkWidget *parent, KgProfileStore *store)
{
  Transfer *transfer = g_new0 (Transfer, 1);

  transfer->parent = g_object_ref (parent);
  transfer->store = g_object_ref (store);
  transfer->profiles = g_ptr_array_new_with_free_func (g_object_unref);
  transfer->checks = g_ptr_array_new ();
  return transfer;
}

static void
transfer_free (Transfer *transfer)
{
  g_object_unref (transfer->parent);
  g_object_unref (transfer->store);
  g_ptr_array_unref (transfer->profiles);
  g_ptr_array_unref (transfer->checks);
  g_free (transfer->path);
  g_free (transfer);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Transfer, transfer_free)

static void
choice_changed_cb (Transfer *transfer)
{
  gboolean any = FALSE;

  for (guint i = 0; i < transfer->checks->len; i++)
    any |= gtk_check_button_get_active (transfer->checks->pdata[i]);
  kg_ask_set_can_accept (transfer->dialog, any);
}

static GtkWidget *
new_choice_row (Transfer *transfer, KgProfile *profile, gboolean is_saved)
{
  g_autofree char *title = kg_profile_dup_title (profile);
  g_autofree char *target = kg_connection_describe (profile);
  g_autofree char *title_markup = kg_format_markup (title);
  g_autofree char *subtitle_markup = g_markup_printf_escaped (
      "%s%s%s%s", is_saved ? _ ("Already saved · ") : "",
      profile->production ? _ ("Production · ") : "", target, profile->tls ? " · TLS" : "");
  GtkWidget *check =
      g_object_new (GTK_TYPE_CHECK_BUTTON, "active", !is_saved, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *row =
      g_object_new (ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle", subtitle_markup,
                    "title-lines", 1, "subtitle-lines", 2, "activatable-widget", check, NULL);

  kg_row_stop_wrapping (row);
  adw_action_row_add_prefix (ADW_ACTION_ROW (row), check);
  g_signal_connect_swapped (check, "toggled", G_CALLBACK (choice_changed_cb), transfer);
  g_ptr_array_add (transfer->checks, check);
  return row;
}

/* Lets the user choose among the transfer's profiles; @preface goes above the list. */
static void
ask_which (Transfer *transfer, KgQuestion *question, GtkWidget *preface, KgAnswerFunc callback)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE,
                                  "css-classes", (const char *[]){ "boxed-list", NULL }, NULL);

  for (guint i = 0; i < transfer->profiles->len; i++)
    {
      KgProfile *profile = transfer->profiles->pdata[i];
      gboolean is_repeat = kg_profile_store_lookup (transfer->store, profile->id) == NULL
                           && kg_profile_store_find_same_target (transfer->store, profile) != NULL;

      gtk_list_box_append (GTK_LIST_BOX (list), new_choice_row (transfer, profile, is_repeat));
    }
  gtk_widget_add_css_class (box, "transfer-choices");
  gtk_box_append (GTK_BOX (box), preface);
  gtk_box_append (GTK_BOX (box), list);
  question->child = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", box, "hscrollbar-policy",
                                  GTK_POLICY_NEVER, "propagate-natural-height", TRUE,
                                  "max-content-height", 360, "width-request", 420, NULL);
  transfer->dialog = kg_ask (transfer->parent, question, callback, transfer);
  choice_changed_cb (transfer);
}

static void
drop_unchosen (Transfer *transfer)
{
  for (guint i = transfer->checks->len; i > 0; i--)
    if (!gtk_check_button_get_active (transfer->checks->pdata[i - 1]))
      g_ptr_array_remove_index (transfer->profiles, i - 1);
}

static void
secrets_saved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Transfer) transfer = user_data;
  guint count = transfer->profiles->len;

  if (result != NULL && !kg_keyring_save_finish (result, NULL))
    kg_tell (
        transfer->parent, _ ("Imported Without a Keyring"),
        _ ("Passwords and private keys are kept only until you quit, since Keyglass never writes them to a file. After that they are asked for."));
  else if (transfer->position == count)
    kg_toast (transfer->parent,
              ngettext ("Imported %u connection", "Imported %u connections", count), count);
  else
    {
      kg_keyring_save_async (transfer->profiles->pdata[transfer->position++], NULL,
                             secrets_saved_cb, transfer);
      transfer = NULL;
    }
}

static void
import_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (Transfer) transfer = user_data;
  g_autoptr (GError) error = NULL;

  if (answer != KG_ANSWER_ACCEPT)
    return;
  drop_unchosen (transfer);
  if (kg_profile_store_save_all (transfer->store, transfer->profiles, &error))
    secrets_saved_cb (NULL, NULL, g_steal_pointer (&transfer));
  else
    kg_tell (transfer->parent, _ ("Nothing Was Imported"), error->message);
}

static GtkWidget *
new_notes_label (GPtrArray *notes)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < MIN (notes->len, MAX_NOTES_SHOWN); i++)
    g_string_append_printf (text, "%s%s", i > 0 ? "\n" : "", (const char *) notes->pdata[i]);
  if (notes->len > MAX_NOTES_SHOWN)
    g_string_append_printf (text, _ ("\nand %u more"), notes->len - MAX_NOTES_SHOWN);
  return g_object_new (GTK_TYPE_LABEL, "label", text->str, "visible", notes->len > 0, "wrap", TRUE,
                       "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "max-width-chars", 40,
                       "css-classes", (const char *[]){ "warning", "caption", NULL }, NULL);
}

static void
file_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Transfer) transfer = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgImport) import = g_task_propagate_pointer (G_TASK (result), &error);
  g_autofree char *heading = NULL;
  KgQuestion question = {
    .body = _ ("These are added to your connections. None of yours is changed."),
    .accept = _ ("_Import"),
  };

  if (import == NULL)
    {
      kg_tell (transfer->parent, _ ("Nothing Was Imported"), error->message);
      return;
    }
  question.heading = heading = g_strdup_printf (_ ("Import from %s"), import->source);
  g_ptr_array_extend (transfer->profiles, import->profiles, (GCopyFunc) g_object_ref, NULL);
  ask_which (g_steal_pointer (&transfer), &question, new_notes_label (import->notes),
             import_answered_cb);
}

static void
read_file_in_thread (GTask *task, gpointer source, gpointer path, GCancellable *cancellable)
{
  GError *error = NULL;
  KgImport *import = kg_import_read (path, &error);

  if (import != NULL)
    g_task_return_pointer (task, import, (GDestroyNotify) kg_import_free);
  else
    g_task_return_error (task, error);
}

/* Frees the transfer if no file was chosen. */
static gboolean
take_path (Transfer *transfer, GFile *file)
{
  transfer->path = file != NULL ? g_file_get_path (file) : NULL;
  if (transfer->path != NULL)
    return TRUE;
  if (file != NULL)
    kg_toast (transfer->parent, _ ("Choose a file on this computer"));
  transfer_free (transfer);
  return FALSE;
}

static void
import_file_chosen_cb (GFile *file, gpointer user_data)
{
  Transfer *transfer = user_data;
  g_autoptr (GTask) task = NULL;

  if (!take_path (transfer, file))
    return;
  task = g_task_new (NULL, NULL, file_read_cb, transfer);
  g_task_set_task_data (task, transfer->path, NULL);
  g_task_run_in_thread (task, read_file_in_thread);
}

void
kg_profile_transfer_import (GtkWidget *parent, KgProfileStore *store)
{
  kg_choose_file_to_open (parent, _ ("Import Connections"), "json ano zip yml yaml properties",
                          import_file_chosen_cb, transfer_new (parent, store));
}

static void
write_export (Transfer *transfer)
{
  g_autofree char *text = kg_profiles_to_json (transfer->profiles, transfer->with_secrets);
  g_autoptr (GError) error = NULL;
  guint count = transfer->profiles->len;

  if (kg_private_file_write (transfer->path, text, &error))
    kg_toast (transfer->parent,
              ngettext ("Exported %u connection", "Exported %u connections", count), count);
  else
    kg_tell (transfer->parent, _ ("Nothing Was Exported"), error->message);
  transfer_free (transfer);
}

static void
secrets_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Transfer *transfer = user_data;
  gpointer *profiles = transfer->profiles->pdata;

  if (result != NULL)
    {
      g_object_unref (profiles[transfer->position]);
      profiles[transfer->position++] = kg_keyring_load_finish (result);
    }
  if (transfer->with_secrets && transfer->position < transfer->profiles->len)
    kg_keyring_load_async (profiles[transfer->position], secrets_loaded_cb, transfer);
  else
    write_export (transfer);
}

static void
export_file_chosen_cb (GFile *file, gpointer transfer)
{
  if (take_path (transfer, file))
    secrets_loaded_cb (NULL, NULL, transfer);
}

static void
export_answered_cb (KgAnswer answer, gpointer user_data)
{
  Transfer *transfer = user_data;

  if (answer != KG_ANSWER_ACCEPT)
    {
      transfer_free (transfer);
      return;
    }
  drop_unchosen (transfer);
  transfer->with_secrets = gtk_check_button_get_active (GTK_CHECK_BUTTON (transfer->secrets_check));
  kg_choose_file_to_save (transfer->parent, _ ("Export Connections"), "keyglass-connections.json",
                          export_file_chosen_cb, transfer);
}

void
kg_profile_transfer_export (GtkWidget *parent, KgProfileStore *store)
{
  guint count = g_list_model_get_n_items (G_LIST_MODEL (store));
  KgQuestion question = { .heading = _ ("Export Connections"), .accept = _ ("_Export…") };
  Transfer *transfer;

  if (count == 0)
    {
      kg_toast (parent, _ ("There are no saved connections to export"));
      return;
    }
  transfer = transfer_new (parent, store);
  for (guint i = 0; i < count; i++)
    g_ptr_array_add (transfer->profiles, g_list_model_get_item (G_LIST_MODEL (store), i));
  transfer->secrets_check =
      gtk_check_button_new_with_mnemonic (_ ("Include _passwords and keys, unencrypted"));
  ask_which (transfer, &question, transfer->secrets_check, export_answered_cb);
  /* With the focus on the first box, a hasty Enter would tick it and so export the passwords. */
  gtk_widget_grab_focus (transfer->checks->pdata[0]);
}
