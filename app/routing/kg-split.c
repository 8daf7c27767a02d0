#include "kg-split.h"

#include "kg-guard.h"
#include "kg-map.h"
#include "kg-reply-private.h"

#include <glib/gi18n.h>

static int
slot_of_argument (const KgRequest *request, guint index)
{
  gsize size;
  const char *key = kg_request_get_argument (request, index, &size);

  return kg_slot_of_key (key, size);
}

int
kg_request_get_slot (const KgRequest *request)
{
  guint index = kg_request_find_key (request);

  return index > 0 ? slot_of_argument (request, index) : -1;
}

/* Parts of one key each stay valid while their slot migrates, which parts of one slot do not. */
static guint
count_parts (const KgRequest *request, KgConnectionState *state)
{
  guint length = kg_request_get_length (request);

  kg_guard_follow (state, request);
  if (length < 3 || state->in_transaction
      || !(kg_request_classify (request) & (KG_COMMAND_SUMS | KG_COMMAND_GATHERS)))
    return 1;
  for (guint i = 2; i < length; i++)
    if (slot_of_argument (request, i) != slot_of_argument (request, i - 1))
      return length - 1;
  return 1;
}

static KgRequest *
make_part (const KgRequest *request, guint key_index)
{
  KgRequest *part = kg_request_new ("", NULL);
  gsize size;
  const char *data = kg_request_get_argument (request, 0, &size);

  kg_request_add_data (part, data, size);
  data = kg_request_get_argument (request, key_index, &size);
  kg_request_add_data (part, data, size);
  return part;
}

GPtrArray *
kg_split_requests (GPtrArray *requests)
{
  g_autoptr (GPtrArray) parts = kg_pipeline_new ();
  KgConnectionState state = { 0 };

  for (guint i = 0; i < requests->len; i++)
    {
      guint count = count_parts (requests->pdata[i], &state);

      for (guint j = 1; j <= count; j++)
        g_ptr_array_add (parts, count == 1 ? kg_request_ref (requests->pdata[i])
                                           : make_part (requests->pdata[i], j));
    }
  return parts->len > requests->len ? g_steal_pointer (&parts) : NULL;
}

static KgReply *
join (const KgRequest *request, const KgReply *replies, gsize first, guint count)
{
  g_autoptr (GPtrArray) gathered = kg_replies_new ();
  const KgReply *failure = NULL;
  g_autofree char *message = NULL;
  gint64 sum = 0;

  for (gsize i = first; i < first + count; i++)
    {
      const KgReply *part = kg_reply_get_element (replies, i);

      if (!kg_reply_check (part, NULL)
          && (failure == NULL || part->code == KG_ERROR_UNKNOWN_OUTCOME))
        failure = part;
      sum += CLAMP (kg_reply_get_integer (part), 0, 1);
      g_ptr_array_add (gathered, kg_reply_ref (kg_reply_get_element (part, 0)));
    }

  if (failure == NULL)
    return kg_request_classify (request) & KG_COMMAND_SUMS
               ? kg_reply_new_integer (sum)
               : kg_reply_new_array (g_steal_pointer (&gathered));
  if (sum == 0 || kg_request_is_read_only (request))
    return kg_reply_ref (failure);
  message = g_strdup_printf (_ ("Only some of the keys were deleted: %s"),
                             kg_reply_get_data (failure, NULL));
  return kg_reply_new_error (KG_ERROR_UNKNOWN_OUTCOME, message);
}

KgReply *
kg_join_replies (GPtrArray *requests, const KgReply *replies)
{
  GPtrArray *joined = kg_replies_new ();
  KgConnectionState state = { 0 };
  gsize first = 0;

  for (guint i = 0; i < requests->len; i++)
    {
      guint count = count_parts (requests->pdata[i], &state);

      g_ptr_array_add (joined, count == 1 ? kg_reply_ref (kg_reply_get_element (replies, first))
                                          : join (requests->pdata[i], replies, first, count));
      first += count;
    }
  return kg_reply_new_array (joined);
}
