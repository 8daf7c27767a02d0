/* Exporting keys to a file, and importing them from one. */

#include "browser/kg-bulk.h"

#include "connections/kg-confirm.h"
#include "kg-key-import.h"
#include "widgets/kg-dialogs.h"

#include <glib/gi18n.h>

typedef struct
{
  GFile *file;
  KgKeyFileFormat format;
} Source;

static KgKeyFileFormat
get_export_format (KgBulk *self)
{
  return adw_combo_row_get_selected (kg_bulk_get_control (self, "format"));
}

static void
exported_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;

  if (self->browser != NULL)
    kg_job_report (GTK_WIDGET (self->browser), KG_JOB (job), result,
                   g_task_had_error (G_TASK (result))
                       ? _ ("No File Was Written")
                       : ngettext ("Exported %s key", "Exported %s keys", kg_bulk_count_done (job)),
                   KG_NO_OFFER);
}

static void
target_chosen_cb (GFile *file, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;

  if (file != NULL)
    kg_bulk_run (self,
                 kg_export_job_new (self->database, self->keys, file, get_export_format (self)),
                 _ ("Exporting"), exported_cb);
}

static void
export_answered_cb (KgAnswer answer, gpointer user_data)
{
  static const char *const names[] = { "keys.jsonl", "keys.resp", "keys.csv" };
  g_autoptr (KgBulk) self = user_data;

  if (answer == KG_ANSWER_ACCEPT && self->browser != NULL)
    kg_choose_file_to_save (GTK_WIDGET (self->browser), _ ("Export Keys"),
                            names[get_export_format (self)], target_chosen_cb, kg_bulk_ref (self));
}

void
kg_bulk_export (KgBulk *self)
{
  g_autoptr (GtkStringList) names =
      gtk_string_list_new ((const char *[]){ "JSON Lines", "redis-cli --pipe", "CSV", NULL });
  GtkWidget *format =
      g_object_new (ADW_TYPE_COMBO_ROW, "title", _ ("Format"), "model", names, NULL);
  g_autofree char *heading =
      kg_bulk_dup_heading (self, ngettext ("Export %s Key", "Export %s Keys", self->keys->length));

  kg_bulk_add_row (self, "format", format, format);
  kg_ask (GTK_WIDGET (self->browser),
          &(KgQuestion){
              .heading = heading, .child = kg_bulk_new_preview (self), .accept = _ ("_Export…") },
          export_answered_cb, kg_bulk_ref (self));
}

static void
source_free (gpointer source)
{
  g_object_unref (((Source *) source)->file);
  g_free (source);
}

static void
imported_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;
  guint count = kg_bulk_count_done (job);

  if (self->browser == NULL)
    return;
  kg_browser_refresh (self->browser);
  g_signal_emit_by_name (self->browser, "keys-changed", NULL, NULL, TRUE);
  kg_job_report (GTK_WIDGET (self->browser), KG_JOB (job), result,
                 ((Source *) self->work)->format == KG_KEY_FILE_COMMANDS
                     ? ngettext ("Ran %s command", "Ran %s commands", count)
                     : ngettext ("Imported %s key", "Imported %s keys", count),
                 KG_NO_OFFER);
}

static void
start_import (KgBulk *self, gboolean replaces)
{
  Source *source = self->work;

  kg_bulk_run (self, kg_import_job_new (self->database, source->file, source->format, replaces),
               _ ("Importing"), imported_cb);
}

static void
overwrite_confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;

  if (kg_confirm_destructive_finish (result))
    start_import (self, TRUE);
}

static void
confirm_overwrite (KgBulk *self, const char *heading, const char *body, const char *verb)
{
  kg_confirm_destructive_async (GTK_WIDGET (self->browser),
                                kg_database_get_session (self->database), heading, body, verb,
                                overwrite_confirmed_cb, kg_bulk_ref (self));
}

static void
import_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;

  if (answer != KG_ANSWER_ACCEPT || self->browser == NULL)
    return;
  if (gtk_switch_get_active (kg_bulk_get_control (self, "replace")))
    confirm_overwrite (self, _ ("Replace Existing Keys?"), _ ("This cannot be undone."),
                       _ ("_Replace"));
  else
    start_import (self, FALSE);
}

static void
source_chosen_cb (GFile *file, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *name = file != NULL ? g_file_get_basename (file) : NULL;
  g_autofree char *body = NULL;
  KgKeyFileFormat format;

  if (file == NULL || self->browser == NULL)
    return;
  if (!kg_key_file_detect (file, &format, &error))
    {
      kg_tell (GTK_WIDGET (self->browser), _ ("Could Not Import"), error->message);
      return;
    }
  self->work = g_memdup2 (&(Source){ g_object_ref (file), format }, sizeof (Source));
  self->free_work = source_free;

  body = g_strdup_printf (
      format == KG_KEY_FILE_COMMANDS ? _ (
          "“%s” is run on db%d as it stands. It may overwrite or delete any key, with no Undo.")
                                     : _ ("The keys in “%s” are added to db%d."),
      name, kg_database_get_number (self->database));
  if (format == KG_KEY_FILE_COMMANDS)
    {
      confirm_overwrite (self, _ ("Run These Commands?"), body, _ ("_Run"));
      return;
    }
  kg_bulk_add_row (self, "replace",
                   g_object_new (ADW_TYPE_ACTION_ROW, "title", _ ("Replace Existing Keys"), NULL),
                   gtk_switch_new ());
  kg_ask (GTK_WIDGET (self->browser),
          &(KgQuestion){ .heading = _ ("Import Keys"),
                         .body = body,
                         .child = self->form,
                         .accept = _ ("_Import") },
          import_answered_cb, kg_bulk_ref (self));
}

void
kg_bulk_import (KgBulk *self)
{
  kg_choose_file_to_open (GTK_WIDGET (self->browser), _ ("Import Keys"), "jsonl csv resp txt redis",
                          source_chosen_cb, kg_bulk_ref (self));
}
