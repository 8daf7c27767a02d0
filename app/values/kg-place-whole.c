/* The whole key, whose state is a snapshot. A snapshot for Undo is taken inside the transaction, so
 * it is exactly what the edit replaced. */

#include "kg-bytes.h"
#include "kg-edit-private.h"
#include "kg-snapshot.h"

#include <glib/gi18n.h>

#define SMALL_COPY (128 * 1024)

/* Well below what a script can unpack. */
#define FIELDS_PER_COMMAND 500

/* A copy that the edit itself needs is taken whatever its size. */
static gboolean
takes_snapshot (KgChange *change)
{
  return change->unchecked && (change->step->only_reads || !change->step->edit->forgoes_undo);
}

static KgKind
form_before (KgChange *change)
{
  KgKind kind = kg_kind_from_type (change->step->old_type);

  return change->step->may_restore || kind == KG_KIND_NONE ? KG_SNAPSHOT_DUMPED : kind;
}

void
kg_whole_add_probes (KgChange *change, GPtrArray *requests)
{
  KgStep *step = change->step;
  KgRequest *measure = NULL;

  if (!takes_snapshot (change))
    return;

  if (step->measure_by_length)
    measure = kg_kind_new_length_request (kg_kind_from_type (step->old_type), step->key);
  g_ptr_array_add (requests,
                   measure != NULL ? measure : kg_change_expand (change, "MEMORY USAGE K"));

  /* Every server refuses this payload; the words of the refusal tell whether the user may RESTORE.
   */
  g_ptr_array_add (requests, kg_change_expand (change, "RESTORE K 0 probe"));
}

static gboolean
check_size (KgStep *step, const KgReply *reply, GError **error)
{
  gint64 size = kg_reply_get_integer (reply);
  g_autofree char *text = NULL;

  if (!kg_reply_check (reply, NULL) && !step->measure_by_length)
    {
      step->measure_by_length = TRUE;
      return kg_edit_fail (error, KG_EDIT_ERROR_BUSY, _ ("The key’s size is unknown."));
    }

  if (step->measure_by_length && !g_str_equal (step->old_type, "string"))
    size *= KG_GUESSED_ELEMENT_SIZE;
  if (size <= KG_UNDO_SIZE_LIMIT)
    return TRUE;

  text = g_format_size (size);
  g_set_error (error, KG_EDIT_ERROR, KG_EDIT_ERROR_NO_UNDO,
               _ ("At about %s, the key is too large to keep a copy for Undo."), text);
  return FALSE;
}

/* The fields' TTLs can be asked for only by name, so the step starts over to read the names. */
static gboolean
check_fields_are_listed (KgChange *change, GError **error)
{
  KgStep *step = change->step;

  if (step->lists_fields || !step->may_hide_field_ttls || form_before (change) != KG_KIND_HASH)
    return TRUE;
  step->lists_fields = TRUE;
  return kg_edit_fail (error, KG_EDIT_ERROR_BUSY, _ ("The key has changed on the server."));
}

gboolean
kg_whole_check_probes (KgChange *change, KgReplies replies, GError **error)
{
  KgStep *step = change->step;
  KgKind kind = kg_kind_from_type (step->old_type);
  g_autoptr (GError) refusal = NULL;

  if (!takes_snapshot (change))
    return TRUE;

  kg_reply_check (kg_replies_get (replies, 1), &refusal);
  step->may_restore = !g_error_matches (refusal, KG_ERROR, KG_ERROR_UNAVAILABLE);
  if (step->may_restore || (kind != KG_KIND_STREAM && kind != KG_KIND_OTHER))
    return (step->edit->forgoes_undo || check_size (step, kg_replies_get (replies, 0), error))
           && check_fields_are_listed (change, error);

  if (step->only_reads)
    return kg_reply_check (kg_replies_get (replies, 1), error);
  return kg_edit_fail (error, KG_EDIT_ERROR_NO_UNDO,
                       _ ("Undo needs RESTORE for this type, and this user may not run it."));
}

/* The probe is malformed: a real look-up could reorder the hash, which a script takes for a change.
 */
static void
read_whole (KgChange *change, GPtrArray *requests)
{
  if (takes_snapshot (change) && change->step->lists_fields)
    {
      g_ptr_array_add (requests, kg_change_expand (change, "HPEXPIRETIME K FIELDS 0 probe"));
      g_ptr_array_add (requests, kg_change_expand (change, "HKEYS K"));
    }
  if (!change->unchecked && change->before != NULL)
    g_ptr_array_add (requests, kg_snapshot_new_request (kg_snapshot_get_form (change->before),
                                                        change->step->key));
}

static gboolean
check_fields (KgStep *step, KgReplies replies, GError **error)
{
  g_autoptr (GError) refusal = NULL;

  kg_reply_check (kg_replies_get (replies, 0), &refusal);
  if (kg_error_is_unknown_command (refusal))
    return TRUE;
  if (!g_error_matches (refusal, KG_ERROR, KG_ERROR_UNAVAILABLE))
    g_clear_error (&refusal);

  if (refusal == NULL && kg_reply_check (kg_replies_get (replies, 1), &refusal))
    {
      step->fields = kg_reply_ref (kg_replies_get (replies, 1));
      return TRUE;
    }
  if (!step->only_reads && g_error_matches (refusal, KG_ERROR, KG_ERROR_UNAVAILABLE))
    return kg_edit_fail (error, KG_EDIT_ERROR_NO_UNDO,
                         _ ("Undo needs RESTORE for this type, and this user may not run it."));
  g_propagate_error (error, g_steal_pointer (&refusal));
  return FALSE;
}

static gboolean
check_whole (KgChange *change, KgReplies replies, GError **error)
{
  g_autoptr (GBytes) found = NULL;

  g_clear_pointer (&change->step->fields, kg_reply_unref);
  if (takes_snapshot (change) && change->step->lists_fields
      && g_str_equal (change->step->old_type, "hash"))
    return check_fields (change->step, replies, error);
  if (change->unchecked || change->before == NULL)
    return TRUE;
  if (!kg_reply_check (kg_replies_get (replies, 0), error))
    return FALSE;

  found =
      kg_snapshot_new (kg_snapshot_get_form (change->before), kg_replies_get (replies, 0), NULL);
  return kg_snapshot_equal (found, change->before)
         || kg_edit_fail (error, KG_EDIT_ERROR_STALE, _ ("The key has changed on the server."));
}

static gboolean
reads_back (KgChange *change)
{
  if (change->commands != NULL)
    return change->commands->len > 0 && !change->step->edit->forgoes_undo;
  return change->after != NULL && !change->step->edit->forgoes_undo;
}

/* Equal keys can dump differently, as after an edit and its Undo, so a small copy is remembered by
 * its elements. A stream is more than its entries. */
static KgKind
form_after (KgChange *change)
{
  KgStep *origin = change->step->origin;
  KgKind kind = origin != NULL ? kg_kind_from_type (origin->old_type) : KG_SNAPSHOT_DUMPED;

  if (kind != KG_SNAPSHOT_DUMPED && kind != KG_KIND_STREAM
      && kg_bytes_get_size (change->after) <= SMALL_COPY)
    return kind;
  return kg_snapshot_get_form (change->commands == NULL ? change->after : NULL);
}

static void
ask_deadlines (KgStep *step, GPtrArray *requests)
{
  gsize n_fields = kg_reply_get_length (step->fields);

  for (gsize i = 0; i < n_fields; i++)
    {
      gsize size;
      const char *field = kg_reply_get_data (kg_reply_get_element (step->fields, i), &size);

      if (i % FIELDS_PER_COMMAND == 0)
        {
          KgRequest *request = kg_request_new ("HPEXPIRETIME", step->key, NULL);

          kg_request_add_text (request, "FIELDS");
          kg_request_add_integer (request, MIN (n_fields - i, FIELDS_PER_COMMAND));
          g_ptr_array_add (requests, request);
        }
      kg_request_add_data (requests->pdata[requests->len - 1], field, size);
    }
}

/* The answers to ask_deadlines() follow the snapshot's. */
static GPtrArray *
take_deadlines (KgStep *step, KgReplies results)
{
  GPtrArray *deadlines = kg_bytes_array_new ();

  for (gsize i = 0; i < kg_reply_get_length (step->fields); i++)
    {
      gint64 deadline = kg_reply_get_integer (kg_reply_get_element (
          kg_replies_get (results, 1 + i / FIELDS_PER_COMMAND), i % FIELDS_PER_COMMAND));

      if (deadline <= 0)
        continue;
      g_ptr_array_add (deadlines, kg_reply_dup_bytes (kg_reply_get_element (step->fields, i)));
      g_ptr_array_add (deadlines, kg_bytes_from_integer (deadline));
    }
  return deadlines;
}

static void
write_whole (KgChange *change, GPtrArray *requests)
{
  GBytes *key = change->step->key;

  if (takes_snapshot (change))
    g_ptr_array_add (requests, kg_snapshot_new_request (form_before (change), key));
  if (change->step->fields != NULL)
    ask_deadlines (change->step, requests);

  if (change->commands != NULL)
    g_ptr_array_extend (requests, change->commands, (GCopyFunc) kg_request_ref, NULL);
  else if (change->after != NULL)
    kg_snapshot_add_restore (change->after, key, requests);
  else
    g_ptr_array_add (requests,
                     kg_request_new (change->step->may_unlink ? "UNLINK" : "DEL", key, NULL));

  /* A restored table need not dump in the order that it was given. */
  if (reads_back (change))
    g_ptr_array_add (requests, kg_snapshot_new_request (form_after (change), key));
}

static gboolean
record_whole (KgChange *change, KgReplies results, GError **error)
{
  g_autoptr (GBytes) before = NULL;
  g_autoptr (GBytes) after = NULL;

  if (takes_snapshot (change))
    {
      g_autoptr (GPtrArray) deadlines =
          change->step->fields != NULL ? take_deadlines (change->step, results) : NULL;

      g_clear_pointer (&change->step->fields, kg_reply_unref);
      before = kg_snapshot_new (form_before (change), kg_replies_get (results, 0), deadlines);
      kg_bytes_set (&change->before, before);
    }

  if (reads_back (change))
    {
      after = kg_snapshot_new (form_after (change), kg_replies_get (results, change->n_writes - 1),
                               NULL);
      kg_bytes_set (&change->after, after);
    }
  return TRUE;
}

const KgKeyPlace kg_key_place_whole = {
  .drops_ttl = TRUE,
  .read = read_whole,
  .check = check_whole,
  .write = write_whole,
  .record = record_whole,
};
