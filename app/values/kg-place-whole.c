/* The whole key. Its state is a snapshot: one byte, then DUMP's payload or, for users who may not
 * RESTORE, the key's elements. That byte is KG_KIND_OTHER for a payload, and else the key's kind.
 * A snapshot for Undo is taken inside the transaction, so it is exactly what the edit replaced. */

#include "kg-bytes.h"
#include "kg-edit-private.h"
#include "kg-type.h"

#include <glib/gi18n.h>

#define DUMPED KG_KIND_OTHER
#define SMALL_COPY (128 * 1024)

static KgKind
snapshot_get_form (GBytes *snapshot)
{
  return snapshot != NULL ? *(const guint8 *) g_bytes_get_data (snapshot, NULL) : DUMPED;
}

static KgRequest *
snapshot_new_request (KgKind form, GBytes *key)
{
  return form == DUMPED ? kg_request_new ("DUMP", key, NULL)
                        : kg_kind_new_contents_request (form, key);
}

static GBytes *
snapshot_new (KgKind form, const KgReply *reply)
{
  g_autoptr (GPtrArray) elements = NULL;
  GString *snapshot;
  gsize size;
  const char *data = kg_reply_get_data (reply, &size);

  if (kg_reply_get_kind (reply) != KG_REPLY_STRING && kg_reply_get_length (reply) == 0)
    return NULL;

  snapshot = g_string_append_c (g_string_new (NULL), (char) form);
  if (form == DUMPED)
    return g_string_free_to_bytes (g_string_append_len (snapshot, data, size));

  elements = kg_kind_flatten (form, reply);
  for (guint i = 0; i < elements->len; i++)
    {
      data = g_bytes_get_data (elements->pdata[i], &size);
      g_string_append_len (snapshot, (const char *) &size, sizeof size);
      g_string_append_len (snapshot, data, size);
    }
  return g_string_free_to_bytes (snapshot);
}

static void
snapshot_restore (GBytes *snapshot, GBytes *key, GPtrArray *requests)
{
  g_autoptr (GPtrArray) elements = kg_bytes_array_new ();
  gsize total, size;
  const char *data = g_bytes_get_data (snapshot, &total);

  if (snapshot_get_form (snapshot) == DUMPED)
    {
      g_autoptr (GBytes) payload = g_bytes_new_from_bytes (snapshot, 1, total - 1);
      KgRequest *request = kg_request_new ("RESTORE", key, NULL);

      kg_request_add_integer (request, 0);
      kg_request_add_bytes (request, payload);
      kg_request_add_text (request, "REPLACE");
      g_ptr_array_add (requests, request);
      return;
    }

  for (gsize at = 1; at < total; at += sizeof size + size)
    {
      memcpy (&size, data + at, sizeof size);
      g_ptr_array_add (elements, g_bytes_new_from_bytes (snapshot, at + sizeof size, size));
    }
  g_ptr_array_add (requests, kg_request_new ("DEL", key, NULL));
  kg_kind_add_rebuild (snapshot_get_form (snapshot), key, elements, requests);
}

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

  return change->step->may_restore || kind == KG_KIND_NONE ? DUMPED : kind;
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
    return step->edit->forgoes_undo || check_size (step, kg_replies_get (replies, 0), error);

  if (step->only_reads)
    return kg_reply_check (kg_replies_get (replies, 1), error);
  return kg_edit_fail (error, KG_EDIT_ERROR_NO_UNDO,
                       _ ("Undo needs RESTORE for this type, and this user may not run it."));
}

static void
read_whole (KgChange *change, GPtrArray *requests)
{
  if (!change->unchecked && change->before != NULL)
    g_ptr_array_add (requests,
                     snapshot_new_request (snapshot_get_form (change->before), change->step->key));
}

static gboolean
check_whole (KgChange *change, KgReplies replies, GError **error)
{
  g_autoptr (GBytes) found = NULL;

  if (change->unchecked || change->before == NULL)
    return TRUE;
  if (!kg_reply_check (kg_replies_get (replies, 0), error))
    return FALSE;

  found = snapshot_new (snapshot_get_form (change->before), kg_replies_get (replies, 0));
  return kg_bytes_equal (found, change->before)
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
  KgKind kind = origin != NULL ? kg_kind_from_type (origin->old_type) : DUMPED;

  if (kind != DUMPED && kind != KG_KIND_STREAM && kg_bytes_get_size (change->after) <= SMALL_COPY)
    return kind;
  return snapshot_get_form (change->commands == NULL ? change->after : NULL);
}

static void
write_whole (KgChange *change, GPtrArray *requests)
{
  GBytes *key = change->step->key;

  if (takes_snapshot (change))
    g_ptr_array_add (requests, snapshot_new_request (form_before (change), key));

  if (change->commands != NULL)
    g_ptr_array_extend (requests, change->commands, (GCopyFunc) kg_request_ref, NULL);
  else if (change->after != NULL)
    snapshot_restore (change->after, key, requests);
  else
    g_ptr_array_add (requests,
                     kg_request_new (change->step->may_unlink ? "UNLINK" : "DEL", key, NULL));

  /* A restored table need not dump in the order that it was given. */
  if (reads_back (change))
    g_ptr_array_add (requests, snapshot_new_request (form_after (change), key));
}

static gboolean
record_whole (KgChange *change, KgReplies results, GError **error)
{
  g_autoptr (GBytes) before = NULL;
  g_autoptr (GBytes) after = NULL;

  if (takes_snapshot (change))
    {
      before = snapshot_new (form_before (change), kg_replies_get (results, 0));
      kg_bytes_set (&change->before, before);
    }

  if (reads_back (change))
    {
      after = snapshot_new (form_after (change), kg_replies_get (results, change->n_writes - 1));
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
