/* The requests of one transaction: the key's type and deadline around those of its changes. */

#include "kg-bytes.h"
#include "kg-edit-private.h"
#include "kg-type.h"

#include <glib/gi18n.h>

/* Without PEXPIRETIME a deadline is only as exact as the round trip. */
#define DEADLINE_TOLERANCE_MS 2000

enum
{
  READ_TIME,
  READ_TTL,
  READ_DEADLINE,
  READ_PROBES,
};

static KgChange *
get_change (KgStep *step, guint position)
{
  return step->changes->pdata[position];
}

static KgChange *
find_change (KgStep *step, const KgKeyPlace *place)
{
  for (guint i = 0; i < step->changes->len; i++)
    if (get_change (step, i)->place == place)
      return get_change (step, i);
  return NULL;
}

void
kg_step_prepare (KgStep *step)
{
  KgStep *origin = step->origin;

  if (origin == NULL)
    return;

  if (g_bytes_equal (step->key, origin->key))
    {
      kg_bytes_set (&get_change (step, 0)->before, get_change (origin, 0)->before);
      step->expected_deadline = origin->old_deadline;
    }
  else
    {
      kg_bytes_set (&get_change (step, 0)->after, get_change (origin, 0)->before);
      step->ttl_mode = KG_STEP_SET_DEADLINE;
      step->ttl = origin->old_deadline;
    }
}

void
kg_step_add_keys (KgStep *step, KgRequest *request, gboolean counted)
{
  KgChange *second = find_change (step, &kg_key_place_name);

  if (second == NULL)
    second = find_change (step, &kg_key_place_copies);
  if (counted)
    kg_request_add_integer (request, second != NULL ? 2 : 1);
  kg_request_add_bytes (request, step->key);
  if (second != NULL)
    kg_request_add_bytes (request, second->name);
}

guint
kg_step_read (KgStep *step, KgSession *session, GPtrArray *requests)
{
  KgChange *whole = find_change (step, &kg_key_place_whole);
  guint first = requests->len;

  step->may_unlink = kg_session_can (session, "UNLINK");
  step->has_field_ttls = kg_session_can (session, "HPEXPIRETIME");
  step->may_hide_field_ttls = kg_may_have_field_ttls (session);

  g_ptr_array_add (requests, kg_request_new ("TYPE", step->key, NULL));
  for (guint i = 0; i < step->changes->len; i++)
    {
      get_change (step, i)->first_read = requests->len - first;
      kg_change_read (get_change (step, i), requests);
    }

  /* With the time read first, a deadline worked out from the TTL is never too late. */
  step->first_clock_read = requests->len - first;
  g_ptr_array_add (requests, kg_request_new ("TIME", NULL));
  g_ptr_array_add (requests, kg_request_new ("PTTL", step->key, NULL));
  g_ptr_array_add (requests, kg_request_new ("PEXPIRETIME", step->key, NULL));
  if (whole != NULL)
    kg_whole_add_probes (whole, requests);
  return step->first_clock_read;
}

static gboolean
check_type (KgStep *step, const KgReply *reply, GError **error)
{
  if (!kg_reply_check (reply, error))
    return FALSE;

  g_free (step->old_type);
  step->old_type = g_utf8_make_valid (kg_reply_get_data (reply, NULL), -1);

  if (g_str_equal (step->type, KG_TYPE_WHATEVER) || g_str_equal (step->type, step->old_type))
    return TRUE;
  if (g_str_equal (step->type, "none"))
    return kg_edit_fail (error, KG_EDIT_ERROR_EXISTS, _ ("A key with this name already exists."));
  if (g_str_equal (step->old_type, "none"))
    return kg_edit_fail (error, KG_EDIT_ERROR_STALE, _ ("The key has expired or been deleted."));
  return g_str_equal (step->type, KG_TYPE_EXISTING)
         || kg_edit_fail (error, KG_EDIT_ERROR_STALE, _ ("The key now holds another type."));
}

static gboolean
check_clock (KgStep *step, KgReplies replies, GError **error)
{
  const KgReply *time = kg_replies_get (replies, READ_TIME);
  const KgReply *deadline = kg_replies_get (replies, READ_DEADLINE);
  gint64 ttl = kg_reply_get_exact_integer (kg_replies_get (replies, READ_TTL));

  if (!kg_reply_check (kg_replies_get (replies, READ_TTL), error))
    return FALSE;

  step->server_clock = kg_reply_get_length (time) == 2;
  step->exact_deadline = step->server_clock && kg_reply_get_kind (deadline) == KG_REPLY_INTEGER;
  if (step->server_clock)
    step->now = (guint32) kg_reply_get_integer (kg_reply_get_element (time, 0)) * (gint64) 1000
                + (guint32) kg_reply_get_integer (kg_reply_get_element (time, 1)) / 1000;
  else
    step->now = g_get_real_time () / 1000;

  if (ttl == -2 && !g_str_equal (step->old_type, "none"))
    return kg_edit_fail (error, KG_EDIT_ERROR_STALE, _ ("The key has expired or been deleted."));
  if (step->exact_deadline && kg_reply_get_integer (deadline) > 0)
    step->old_deadline = kg_reply_get_exact_integer (deadline);
  else
    step->old_deadline = ttl >= 0 ? step->now + MIN (ttl, G_MAXINT64 - step->now) : 0;

  if (step->expected_deadline >= 0
      && ABS (step->old_deadline - step->expected_deadline) > DEADLINE_TOLERANCE_MS)
    return kg_edit_fail (error, KG_EDIT_ERROR_STALE,
                         _ ("The key’s TTL has changed on the server."));
  if (step->ttl_mode == KG_STEP_SET_DEADLINE && step->ttl > 0 && step->ttl <= step->now)
    return kg_edit_fail (error, KG_EDIT_ERROR_STALE, _ ("The key would have expired by now."));
  return TRUE;
}

gboolean
kg_step_check (KgStep *step, KgReplies replies, GError **error)
{
  KgChange *whole = find_change (step, &kg_key_place_whole);
  KgReplies clock = { replies.all, replies.first + step->first_clock_read };

  if (!check_type (step, kg_replies_get (replies, 0), error) || !check_clock (step, clock, error))
    return FALSE;

  for (guint i = 0; i < step->changes->len; i++)
    {
      KgChange *change = get_change (step, i);

      if (!kg_change_check (change, (KgReplies){ replies.all, replies.first + change->first_read },
                            error))
        return FALSE;
    }

  return whole == NULL
         || kg_whole_check_probes (whole, (KgReplies){ clock.all, clock.first + READ_PROBES },
                                   error);
}

/* Servers before 7.0, which are those without PEXPIRETIME, may let a transaction through after the
 * watched key has expired. Writing the deadline again removes whatever that would revive. */
static gboolean
must_rewrite_deadline (KgStep *step)
{
  for (guint i = 0; i < step->changes->len; i++)
    if (get_change (step, i)->place->drops_ttl)
      return TRUE;
  return !step->exact_deadline;
}

static void
add_expire (KgStep *step, const char *command, gint64 time, GPtrArray *requests)
{
  KgRequest *request = kg_request_new (command, step->key, NULL);

  kg_request_add_integer (request, time);
  g_ptr_array_add (requests, request);
}

static void
write_deadline (KgStep *step, gboolean in_script, GPtrArray *requests)
{
  step->new_deadline = step->ttl_mode == KG_STEP_SET_DEADLINE ? step->ttl
                       : step->ttl_mode != KG_STEP_SET_TTL    ? step->old_deadline
                       : step->ttl > 0                        ? step->now + step->ttl
                                                              : 0;

  if (step->ttl_mode == KG_STEP_IGNORE_TTL
      || (step->ttl_mode == KG_STEP_KEEP_TTL && (in_script || !must_rewrite_deadline (step))))
    return;

  if (step->new_deadline > 0 && step->server_clock)
    add_expire (step, "PEXPIREAT", step->new_deadline, requests);
  else if (step->new_deadline > 0)
    add_expire (step, "PEXPIRE", step->new_deadline - step->now, requests);
  else if (step->old_deadline > 0)
    g_ptr_array_add (requests, kg_request_new ("PERSIST", step->key, NULL));
}

void
kg_step_write (KgStep *step, gboolean in_script, GPtrArray *requests)
{
  g_ptr_array_add (requests, kg_request_new ("TYPE", step->key, NULL));
  for (guint i = 0; i < step->changes->len; i++)
    {
      KgChange *change = get_change (step, i);

      change->first_write = requests->len;
      if (!kg_change_is_idle (change))
        kg_change_write (change, requests);
      change->n_writes = requests->len - change->first_write;
    }
  write_deadline (step, in_script, requests);
  g_ptr_array_add (requests, kg_request_new ("TYPE", step->key, NULL));
}

gboolean
kg_step_record (KgStep *step, const KgReply *results, GError **error)
{
  gsize n_results = kg_reply_get_length (results);
  const KgReply *new_type = kg_reply_get_element (results, n_results - 1);

  if (kg_reply_is_text (kg_reply_get_element (results, 0), "none")
      && !g_str_equal (step->old_type, "none") && !g_str_equal (step->type, KG_TYPE_WHATEVER))
    return kg_edit_fail (error, KG_EDIT_ERROR_STALE, _ ("The key has expired or been deleted."));

  for (gsize i = 0; i < n_results; i++)
    if (!kg_reply_check (kg_reply_get_element (results, i), error))
      return FALSE;

  for (guint i = 0; i < step->changes->len; i++)
    {
      KgChange *change = get_change (step, i);

      if (change->n_writes > 0
          && !kg_change_record (change, (KgReplies){ results, change->first_write }, error))
        return FALSE;
    }

  g_free (step->new_type);
  step->new_type = g_utf8_make_valid (kg_reply_get_data (new_type, NULL), -1);
  return TRUE;
}
