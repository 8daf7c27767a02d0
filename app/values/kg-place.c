/* How a change is read, checked and written, and the places that need little beyond that. */

#include "kg-bytes.h"
#include "kg-edit-private.h"

#include <glib/gi18n.h>

const KgReply *
kg_replies_get (KgReplies replies, gsize index)
{
  return kg_reply_get_element (replies.all, replies.first + index);
}

gboolean
kg_edit_fail (GError **error, KgEditError code, const char *message)
{
  g_set_error_literal (error, KG_EDIT_ERROR, code, message);
  return FALSE;
}

KgRequest *
kg_change_expand (KgChange *change, const char *words)
{
  g_auto (GStrv) parts = g_strsplit (words, " ", -1);
  KgRequest *request = kg_request_new (parts[0], NULL);

  for (char **part = parts + 1; *part != NULL; part++)
    {
      if (g_str_equal (*part, "K"))
        kg_request_add_bytes (request, change->step->key);
      else if (g_str_equal (*part, "N"))
        kg_request_add_bytes (request, change->name);
      else if (g_str_equal (*part, "G"))
        kg_request_add_bytes (request, change->group);
      else if (g_str_equal (*part, "V"))
        kg_request_add_bytes (request, change->after);
      else
        kg_request_add_text (request, *part);
    }
  return request;
}

gboolean
kg_change_is_idle (KgChange *change)
{
  return !change->unchecked && change->commands == NULL && change->before_size == 0
         && kg_bytes_equal (change->before, change->after);
}

static GBytes *
parse (KgChange *change, const KgReply *reply)
{
  return change->place->parse != NULL ? change->place->parse (reply) : kg_reply_dup_bytes (reply);
}

gboolean
kg_change_compare (KgChange *change, GBytes *found, GError **error)
{
  kg_bytes_set (&change->found, found);

  if (change->unchecked
      || (change->before_size > 0 && change->before_size == kg_bytes_get_size (found)
          && kg_bytes_begin_with (found, change->before)))
    kg_bytes_set (&change->before, found);

  if (kg_bytes_equal (change->before, found))
    return TRUE;

  change->step->edit->conflict = change;
  return kg_edit_fail (error, KG_EDIT_ERROR_CONFLICT,
                       found == NULL            ? _ ("It has been deleted on the server.")
                       : change->before == NULL ? _ ("One with this name already exists.")
                                                : _ ("It has changed on the server."));
}

static void
read_plainly (KgChange *change, GPtrArray *requests)
{
  g_ptr_array_add (requests, kg_change_expand (change, change->place->get));
}

static gboolean
check_plainly (KgChange *change, KgReplies replies, GError **error)
{
  g_autoptr (GBytes) found = parse (change, kg_replies_get (replies, 0));

  return kg_reply_check (kg_replies_get (replies, 0), error)
         && kg_change_compare (change, found, error);
}

static gboolean
reads_back (KgChange *change)
{
  return change->place->respelt && change->after != NULL;
}

static void
write_plainly (KgChange *change, GPtrArray *requests)
{
  const KgKeyPlace *place = change->place;

  if (change->commands != NULL)
    g_ptr_array_add (requests, kg_request_ref (change->commands->pdata[0]));
  else
    g_ptr_array_add (requests,
                     kg_change_expand (change, change->after != NULL ? place->set : place->unset));
  if (reads_back (change))
    read_plainly (change, requests);
}

void
kg_change_read (KgChange *change, GPtrArray *requests)
{
  (change->place->read != NULL ? change->place->read : read_plainly) (change, requests);
}

gboolean
kg_change_check (KgChange *change, KgReplies replies, GError **error)
{
  return (change->place->check != NULL ? change->place->check : check_plainly) (change, replies,
                                                                                error);
}

void
kg_change_write (KgChange *change, GPtrArray *requests)
{
  (change->place->write != NULL ? change->place->write : write_plainly) (change, requests);
}

gboolean
kg_change_record (KgChange *change, KgReplies results, GError **error)
{
  if (change->place->record != NULL)
    return change->place->record (change, results, error);

  if (reads_back (change))
    {
      g_bytes_unref (change->after);
      change->after = parse (change, kg_replies_get (results, 1));
    }
  return TRUE;
}

/* Where two versions would tell the user nothing, a difference is final. */
static gboolean
compare_finally (KgChange *change, GBytes *found, const char *message, GError **error)
{
  return kg_change_compare (change, found, NULL)
         || kg_edit_fail (error, KG_EDIT_ERROR_STALE, message);
}

const KgKeyPlace kg_key_place_string = { .get = "GET K",
                                         .set = "SET K V",
                                         .unset = "DEL K",
                                         .drops_ttl = TRUE };

const KgKeyPlace kg_key_place_json = { .get = "JSON.GET K",
                                       .set = "JSON.SET K . V",
                                       .unset = "DEL K",
                                       .respelt = TRUE,
                                       .drops_ttl = TRUE };

const KgKeyPlace kg_key_place_score = { .get = "ZSCORE K N",
                                        .set = "ZADD K V N",
                                        .unset = "ZREM K N",
                                        .respelt = TRUE };

static gboolean
check_bit (KgChange *change, KgReplies replies, GError **error)
{
  const KgReply *reply = kg_replies_get (replies, 0);
  g_autoptr (GBytes) found = kg_bytes_from_integer (kg_reply_get_integer (reply));

  return kg_reply_check (reply, error)
         && compare_finally (change, found, _ ("The bit has changed on the server."), error);
}

const KgKeyPlace kg_key_place_bit = { .get = "GETBIT K N",
                                      .set = "SETBIT K N V",
                                      .check = check_bit };

static gboolean
check_member (KgChange *change, KgReplies replies, GError **error)
{
  const KgReply *reply = kg_replies_get (replies, 0);
  gboolean present = kg_reply_get_integer (reply) != 0;

  return kg_reply_check (reply, error)
         && compare_finally (change, present ? change->name : NULL,
                             present ? _ ("The set already has this member.")
                                     : _ ("The member has been removed on the server."),
                             error);
}

const KgKeyPlace kg_key_place_member = { .get = "SISMEMBER K N",
                                         .set = "SADD K N",
                                         .unset = "SREM K N",
                                         .check = check_member };

/* HSET takes a field's TTL away, so the deadline is read with the value and written back. */

#define READ_FIELD_DEADLINE "HPEXPIRETIME K FIELDS 1 N"

static void
read_field (KgChange *change, GPtrArray *requests)
{
  read_plainly (change, requests);
  if (change->step->has_field_ttls)
    g_ptr_array_add (requests, kg_change_expand (change, READ_FIELD_DEADLINE));
}

static gboolean
check_field_deadline (KgStep *step, gint64 deadline, GError **error)
{
  return deadline <= 0 || deadline > step->now
         || kg_edit_fail (error, KG_EDIT_ERROR_STALE, _ ("The field would have expired by now."));
}

static gboolean
check_field (KgChange *change, KgReplies replies, GError **error)
{
  const KgReply *deadline = kg_reply_get_element (kg_replies_get (replies, 1), 0);

  if (!check_plainly (change, replies, error))
    return FALSE;
  if (change->found == NULL)
    return check_field_deadline (change->step, change->moment, error);

  change->moment =
      change->step->has_field_ttls ? MAX (kg_reply_get_exact_integer (deadline), 0) : 0;
  return TRUE;
}

static gint64
deadline_of_removed_field (KgStep *step)
{
  KgChange *other = step->changes->len == 2 ? step->changes->pdata[1] : NULL;

  return other != NULL && other->place == &kg_key_place_field && other->after == NULL
             ? other->moment
             : 0;
}

static void
write_field (KgChange *change, GPtrArray *requests)
{
  gint64 deadline = change->moment > 0 ? change->moment : deadline_of_removed_field (change->step);
  g_autofree char *words = NULL;

  write_plainly (change, requests);
  if (change->after == NULL || deadline == 0)
    return;

  words = g_strdup_printf ("HPEXPIREAT K %" G_GINT64_FORMAT " FIELDS 1 N", deadline);
  g_ptr_array_add (requests, kg_change_expand (change, words));
}

const KgKeyPlace kg_key_place_field = {
  .get = "HGET K N",
  .set = "HSET K N V",
  .unset = "HDEL K N",
  .read = read_field,
  .check = check_field,
  .write = write_field,
};

static GBytes *
parse_field_deadline (const KgReply *reply)
{
  gint64 deadline = kg_reply_get_exact_integer (kg_reply_get_element (reply, 0));

  return deadline > 0 ? kg_bytes_from_integer (deadline) : NULL;
}

static gboolean
check_field_ttl (KgChange *change, KgReplies replies, GError **error)
{
  const KgReply *reply = kg_replies_get (replies, 0);
  g_autoptr (GBytes) found = parse_field_deadline (reply);

  if (!kg_reply_check (reply, error))
    return FALSE;
  if (kg_reply_get_integer (kg_reply_get_element (reply, 0)) == -2)
    return kg_edit_fail (error, KG_EDIT_ERROR_STALE, _ ("The field has expired or been deleted."));

  return compare_finally (change, found, _ ("The field’s TTL has changed on the server."), error)
         && (change->commands != NULL
             || check_field_deadline (change->step, kg_bytes_to_integer (change->after), error));
}

const KgKeyPlace kg_key_place_field_ttl = {
  .get = READ_FIELD_DEADLINE,
  .set = "HPEXPIREAT K V FIELDS 1 N",
  .unset = "HPERSIST K FIELDS 1 N",
  .respelt = TRUE,
  .parse = parse_field_deadline,
  .check = check_field_ttl,
};

/* A new entry has no ID until the server gives it one. Its state is that ID. */

static void
read_entry (KgChange *change, GPtrArray *requests)
{
  if (change->before != NULL)
    read_plainly (change, requests);
}

static gboolean
check_entry (KgChange *change, KgReplies replies, GError **error)
{
  const KgReply *reply = kg_replies_get (replies, 0);

  return change->before == NULL
         || (kg_reply_check (reply, error)
             && compare_finally (change, kg_reply_get_length (reply) > 0 ? change->name : NULL,
                                 _ ("The entry has been deleted on the server."), error));
}

static gboolean
record_entry (KgChange *change, KgReplies results, GError **error)
{
  if (change->before == NULL)
    {
      change->name = kg_reply_dup_bytes (kg_replies_get (results, 0));
      change->after = kg_bytes_ref (change->name);
    }
  return TRUE;
}

const KgKeyPlace kg_key_place_entry = {
  .get = "XRANGE K N N",
  .unset = "XDEL K N",
  .read = read_entry,
  .check = check_entry,
  .record = record_entry,
};

/* The state of a pending entry is its consumer. Undo also gives back its count and time. */

static gboolean
check_pending (KgChange *change, KgReplies replies, GError **error)
{
  const KgReply *row = kg_reply_get_element (kg_replies_get (replies, 0), 0);
  g_autoptr (GBytes) found = kg_reply_dup_bytes (kg_reply_get_element (row, 1));

  if (!kg_reply_check (kg_replies_get (replies, 0), error)
      || !compare_finally (change, found, _ ("The entry has been acknowledged or claimed since."),
                           error))
    return FALSE;

  if (!change->step->edit->is_inverse)
    {
      change->moment = change->step->now - kg_reply_get_integer (kg_reply_get_element (row, 2));
      change->index = kg_reply_get_integer (kg_reply_get_element (row, 3));
    }
  return TRUE;
}

static void
write_pending (KgChange *change, GPtrArray *requests)
{
  KgRequest *request;

  write_plainly (change, requests);
  if (change->after == NULL || !change->step->edit->is_inverse)
    return;

  request = requests->pdata[requests->len - 1];
  kg_request_add_text (request, "FORCE");
  kg_request_add_text (request, "RETRYCOUNT");
  kg_request_add_integer (request, change->index);
  kg_request_add_text (request, "IDLE");
  kg_request_add_integer (request, MAX (change->step->now - change->moment, 0));
}

static gboolean
record_pending (KgChange *change, KgReplies results, GError **error)
{
  if (change->after == NULL || kg_reply_get_length (kg_replies_get (results, 0)) > 0)
    return TRUE;

  g_set_error_literal (error, KG_ERROR, KG_ERROR_SERVER,
                       _ ("An entry is no longer in the stream, so no consumer can hold it."));
  return FALSE;
}

const KgKeyPlace kg_key_place_pending = {
  .get = "XPENDING K G N N 1",
  .set = "XCLAIM K G V 0 N JUSTID",
  .unset = "XACK K G N",
  .check = check_pending,
  .write = write_pending,
  .record = record_pending,
};

/* A rename is a step on the new name; the change holds the old one. */

static gboolean
check_name (KgChange *change, KgReplies replies, GError **error)
{
  const KgReply *reply = kg_replies_get (replies, 0);

  return kg_reply_check (reply, error)
         && (!kg_reply_is_text (reply, "none")
             || kg_edit_fail (error, KG_EDIT_ERROR_STALE,
                              _ ("The key has expired or been deleted.")));
}

const KgKeyPlace kg_key_place_name = { .get = "TYPE N", .set = "RENAME N K", .check = check_name };
