/* Deleting many keys: measure, preview, delete, offer Undo. */

#include "browser/kg-bulk.h"

#include "browser/kg-browser-private.h"
#include "connections/kg-confirm.h"
#include "kg-deletion.h"

#include <glib/gi18n.h>

static void
announce (KgBulk *self, gboolean present)
{
  KgBrowser *browser = self->browser;
  g_autoptr (KgKeyList) keys = kg_deletion_take_affected (self->work);

  g_signal_emit_by_name (browser, "keys-changed", self->database, keys, present);
  if (kg_database_get_number (self->database) != kg_database_get_number (browser->database))
    return;
  kg_key_index_take_change (kg_key_loader_get_index (browser->loader), g_steal_pointer (&keys),
                            present);
  kg_key_details_outdate (kg_key_loader_get_details (browser->loader));
  kg_key_loader_recount (browser->loader);
}

static void undo (KgBulk *self);

static void
undone_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;
  gboolean has_failed =
      g_task_had_error (G_TASK (result)) || kg_job_get_count (KG_JOB (job), KG_OUTCOME_FAILED) > 0;

  if (self->browser == NULL)
    return;
  announce (self, TRUE);

  /* The kept values are the only copy, so a failure must not be the end of them. */
  kg_job_report (GTK_WIDGET (self->browser), KG_JOB (job), result,
                 ngettext ("Restored %s key", "Restored %s keys", kg_bulk_count_done (job)),
                 has_failed ? kg_bulk_offer_undo (self, _ ("Try Again"), undo) : KG_NO_OFFER);
}

static void
undo (KgBulk *self)
{
  kg_bulk_run (self, kg_deletion_new_undo_job (self->work), _ ("Restoring"), undone_cb);
}

static void
deleted_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;

  if (self->browser == NULL)
    return;
  announce (self, FALSE);
  kg_job_report (GTK_WIDGET (self->browser), KG_JOB (job), result,
                 ngettext ("Deleted %s key", "Deleted %s keys", kg_bulk_count_done (job)),
                 kg_deletion_can_undo (self->work) ? kg_bulk_offer_undo (self, _ ("_Undo"), undo)
                                                   : KG_NO_OFFER);
}

static void
confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;

  if (kg_confirm_destructive_finish (result))
    kg_bulk_run (self, kg_deletion_new_delete_job (self->work), _ ("Deleting"), deleted_cb);
}

static char *
describe_undo (KgBulk *self)
{
  const char *refused = kg_deletion_find_refused_command (self->work);

  if (kg_deletion_can_undo (self->work))
    return g_strdup (_ ("You can undo this right afterwards."));
  if (refused != NULL)
    return g_strdup_printf (
        _ ("This cannot be undone: Undo needs %s, which the server does not allow."), refused);
  if (self->keys->length > KG_DELETION_MAX_KEPT_KEYS)
    return g_strdup (_ (
        "This cannot be undone: Undo keeps at most 100,000 keys. Export them first if you may need them."));
  return g_strdup (_ ("This cannot be undone: the values are too large to keep."));
}

static void
measured_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *heading = kg_bulk_dup_heading (
      self, ngettext ("Delete %s Key?", "Delete %s Keys?", self->keys->length));
  g_autofree char *body = describe_undo (self);

  if (self->browser == NULL)
    return;
  if (!kg_job_run_finish (KG_JOB (job), result, &error))
    {
      kg_toast_error (GTK_WIDGET (self->browser), error);
      return;
    }
  kg_confirm_destructive_with_child_async (
      GTK_WIDGET (self->browser), kg_database_get_session (self->database), heading, body,
      kg_bulk_new_preview (self), _ ("_Delete"), confirmed_cb, kg_bulk_ref (self));
}

void
kg_bulk_delete (KgBulk *self)
{
  self->work = kg_deletion_new (self->database, self->keys);
  self->free_work = (GDestroyNotify) kg_deletion_free;
  kg_bulk_run (self, kg_deletion_new_measure_job (self->work), _ ("Measuring"), measured_cb);
}
