#include "kg-batch.h"

void
kg_batch_add_key (KgRequest *request, const KgKeyList *keys, guint index)
{
  const KgKeyName *name = keys->names[index];
  g_autoptr (GBytes) key = name->serialised ? kg_key_name_dup_bytes (name) : NULL;

  kg_key_list_prefetch (keys, index);
  if (key != NULL)
    kg_request_add_bytes (request, key);
  else
    kg_request_add_data (request, name->text, name->length);
}

KgRequest *
kg_batch_add (GPtrArray *pipeline, const char *command, const KgKeyList *keys, guint index)
{
  KgRequest *request = kg_request_new (command, NULL);

  kg_batch_add_key (request, keys, index);
  g_ptr_array_add (pipeline, request);
  return request;
}

static void
note (KgJob *job, KgOutcome outcome, const KgKeyName *name, const char *reason)
{
  g_autoptr (GBytes) key = kg_key_name_dup_bytes (name);

  kg_job_note (job, outcome, key, reason);
}

gboolean
kg_batch_check (KgJob *job, const KgReply *reply, const KgKeyList *keys, guint index)
{
  if (kg_reply_get_kind (reply) != KG_REPLY_ERROR)
    return TRUE;
  note (job, KG_OUTCOME_FAILED, keys->names[index], kg_reply_get_data (reply, NULL));
  return FALSE;
}

void
kg_batch_skip (KgJob *job, const KgKeyList *keys, guint index, const char *reason)
{
  note (job, KG_OUTCOME_SKIPPED, keys->names[index], reason);
}

gint64
kg_deadline_from_pttl (const KgReply *reply)
{
  gint64 left = kg_reply_get_kind (reply) == KG_REPLY_INTEGER ? kg_reply_get_integer (reply) : -1;

  return left >= 0 ? g_get_real_time () / 1000 + MIN (left, G_MAXINT64 / 2) : 0;
}

gint64
kg_deadline_get_time_left (gint64 deadline)
{
  return deadline - g_get_real_time () / 1000;
}
