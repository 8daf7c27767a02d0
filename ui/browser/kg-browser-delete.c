/* Deleting many keys: measure, preview, delete, offer Undo. The list that is previewed is the list
 * that is deleted; no pattern ever reaches the server. */

#include "browser/kg-browser-private.h"

#include "connections/kg-confirm.h"
#include "kg-deletion.h"
#include "kg-label.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-format.h"
#include "widgets/kg-job-bar.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

#define PREVIEW_LINES 200
#define PREVIEW_CHARS 120

typedef struct
{
  KgBrowser *browser; /* Weak. */
  KgDatabase *database;
  KgKeyList *keys;
  KgDeletion *deletion;
  gboolean is_partial;
  gboolean is_filtered;
} Flow;

static void
flow_clear (gpointer data)
{
  Flow *flow = data;

  g_clear_weak_pointer (&flow->browser);
  kg_deletion_free (flow->deletion);
  kg_key_list_unref (flow->keys);
  g_object_unref (flow->database);
}

static void
flow_unref (gpointer flow)
{
  g_rc_box_release_full (flow, flow_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Flow, flow_unref)

/* Takes @job. */
static void
run (Flow *flow, KgJob *job, const char *title, GAsyncReadyCallback callback)
{
  if (flow->browser != NULL)
    kg_job_bar_show (flow->browser->jobs, job, title);
  kg_job_run_async (job, callback, g_rc_box_acquire (flow));
  g_object_unref (job);
}

/* Takes @keys. */
static void
announce (Flow *flow, KgKeyList *keys, gboolean present)
{
  KgBrowser *self = flow->browser;

  g_signal_emit_by_name (self, "keys-changed", flow->database, keys, present);
  if (kg_database_get_number (flow->database) != kg_database_get_number (self->database))
    {
      kg_key_list_unref (keys);
      return;
    }
  kg_key_index_take_change (kg_key_loader_get_index (self->loader), keys, present);
  kg_key_details_outdate (kg_key_loader_get_details (self->loader));
  kg_key_loader_recount (self->loader);
}

static void undo_cb (GtkWidget *overlay, gpointer user_data);

static void
undone_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Flow) flow = user_data;
  g_autoptr (GError) error = NULL;
  guint n_restored = kg_deletion_get_n_restored (flow->deletion);
  g_autofree char *restored = kg_format_count (n_restored);
  g_autofree char *recreated = kg_format_count (kg_deletion_get_n_recreated (flow->deletion));
  g_autoptr (GString) text = g_string_new (NULL);

  if (flow->browser == NULL)
    return;
  announce (flow, kg_deletion_dup_back (flow->deletion), TRUE);
  g_string_printf (text, ngettext ("Restored %s key", "Restored %s keys", n_restored), restored);

  /* The kept values are the only copy, so a failure must not be the end of them. */
  if (!kg_job_run_finish (KG_JOB (job), result, &error))
    {
      g_string_append_printf (text, " — %s", error->message);
      kg_toast_with_action (GTK_WIDGET (flow->browser), text->str,
                            _("Retry"), undo_cb, g_rc_box_acquire (flow), flow_unref);
    }
  else if (kg_deletion_get_n_recreated (flow->deletion) > 0)
    kg_toast (GTK_WIDGET (flow->browser), _("%s; left alone because they exist again: %s"),
                                             text->str, recreated);
  else
    kg_toast (GTK_WIDGET (flow->browser), "%s", text->str);
}

static void
undo_cb (GtkWidget *overlay, gpointer user_data)
{
  Flow *flow = user_data;

  run (flow, kg_deletion_new_undo_job (flow->deletion), _("Restoring"), undone_cb);
}

static void
deleted_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Flow) flow = user_data;
  g_autoptr (GError) error = NULL;
  guint n_deleted = kg_deletion_get_n_deleted (flow->deletion);
  g_autofree char *deleted = kg_format_count (n_deleted);
  g_autoptr (GString) text = g_string_new (NULL);

  if (flow->browser == NULL)
    return;
  announce (flow, kg_deletion_dup_gone (flow->deletion), FALSE);
  g_string_printf (text, ngettext ("Deleted %s key", "Deleted %s keys", n_deleted), deleted);
  if (!kg_job_run_finish (KG_JOB (job), result, &error))
    g_string_append_printf (text, " — %s", error->message);

  if (kg_deletion_can_undo (flow->deletion)
      && (n_deleted > 0 || g_error_matches (error, KG_ERROR, KG_ERROR_UNKNOWN_OUTCOME)))
    kg_toast_with_action (GTK_WIDGET (flow->browser), text->str,
                          _("Undo"), undo_cb, g_rc_box_acquire (flow), flow_unref);
  else
    kg_toast (GTK_WIDGET (flow->browser), "%s", text->str);
}

static void
confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Flow) flow = user_data;

  if (kg_confirm_destructive_finish (result))
    run (flow, kg_deletion_new_delete_job (flow->deletion), _("Deleting"), deleted_cb);
}

static GtkWidget *
new_preview (KgKeyList *keys)
{
  g_autoptr (GString) text = g_string_new (NULL);
  GtkWidget *label;

  for (guint i = 0; i < MIN (keys->length, PREVIEW_LINES); i++)
    {
      g_autofree char *name =
          kg_label_new (keys->names[i]->text, keys->names[i]->length, PREVIEW_CHARS);

      g_string_append_printf (text, "%s%s", i > 0 ? "\n" : "", name);
    }
  if (keys->length > PREVIEW_LINES)
    {
      g_autofree char *more = kg_format_count (keys->length - PREVIEW_LINES);

      g_string_append_c (text, '\n');
      g_string_append_printf (text, _("…and %s more"), more);
    }

  label = g_object_new (GTK_TYPE_LABEL, "label", text->str, "xalign", 0.0, "yalign", 0.0, NULL);
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", label, "propagate-natural-height", TRUE,
                       "max-content-height", 160, "overflow", GTK_OVERFLOW_HIDDEN, "css-classes",
                       (const char *[]){ "card", "key-preview", NULL }, NULL);
}

static void
measured_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Flow) flow = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *count = kg_format_count (flow->keys->length);
  g_autofree char *heading = NULL;
  g_autoptr (GString) body = g_string_new (NULL);

  if (flow->browser == NULL)
    return;
  if (!kg_job_run_finish (KG_JOB (job), result, &error))
    {
      kg_toast_error (GTK_WIDGET (flow->browser), error);
      return;
    }

  heading =
      g_strdup_printf (ngettext ("Delete %s Key?", "Delete %s Keys?", flow->keys->length), count);
  g_string_append (body, kg_deletion_can_undo (flow->deletion)
                   ? _("You can undo this right afterwards.")
                   : _("This cannot be undone: the values are too many or too large to "
                                 "keep, or the server will not hand them over."));
  if (flow->is_filtered)
    g_string_append_printf (body, " %s", _("Keys that the filter hides will stay."));
  if (flow->is_partial)
    g_string_append_printf (body, " %s", _("Keys that are not loaded yet will stay."));
  kg_confirm_destructive_with_child_async (
      GTK_WIDGET (flow->browser), kg_database_get_session (flow->database), heading, body->str,
      new_preview (flow->keys), _("_Delete"), confirmed_cb, g_rc_box_acquire (flow));
}

void
kg_browser_delete_keys (KgBrowser *self, KgKeyList *keys)
{
  g_autoptr (Flow) flow = g_rc_box_new0 (Flow);
  KgKeyLoaderState state = kg_key_loader_get_state (self->loader);

  g_set_weak_pointer (&flow->browser, self);
  flow->database = g_object_ref (self->database);
  flow->keys = kg_key_list_ref (keys);
  flow->deletion = kg_deletion_new (self->database, keys);
  flow->is_filtered = kg_key_tree_get_filter (self->tree) != NULL || self->type != NULL;
  flow->is_partial = (state != KG_KEY_LOADER_DONE && state != KG_KEY_LOADER_SEARCHED)
                     || !kg_key_tree_is_settled (self->tree);
  run (flow, kg_deletion_new_measure_job (flow->deletion), _("Measuring"), measured_cb);
}
