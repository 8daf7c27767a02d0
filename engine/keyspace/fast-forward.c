#include "keyspace/fast-forward.h"

#include "base/number.h"
#include "keyspace/key.h"
#include "server/server.h"
#include "types/hash.h"

typedef struct
{
  gint64 deadline;
  KgeEntry *entry; /* Changing one key frees no other's entry. */
  KgeDb *db;
} Timed;

typedef struct
{
  GArray *keys;
  KgeDb *db;
} Search;

typedef struct
{
  KgeSlice *name;
  gint64 deadline;
} TimedField;

static void
note_key (void *entry, void *user_data)
{
  Search *search = user_data;
  Timed timed = { kge_entry_next_deadline (entry), entry, search->db };

  if (timed.deadline != KGE_NEVER)
    g_array_append_val (search->keys, timed);
}

static int
compare_deadlines (const void *a, const void *b)
{
  const Timed *first = a, *second = b;

  return (first->deadline > second->deadline) - (first->deadline < second->deadline);
}

static void
note_field (const KgeField *field, void *fields)
{
  if (field->deadline != KGE_NEVER)
    g_array_append_vals (fields,
                         &(TimedField){ kge_slices_copy (&field->name, 1), field->deadline }, 1);
}

/* A key lives through its last millisecond, but nobody who skips its whole life expects that. */
static gint64
bring_nearer (const KgeServer *server, gint64 deadline, gint64 milliseconds)
{
  return deadline - server->now > milliseconds ? deadline - milliseconds : server->now - 1;
}

static void
move_fields (KgeKey *key, gint64 milliseconds)
{
  g_autoptr (GArray) fields = g_array_new (FALSE, FALSE, sizeof (TimedField));
  KgeServer *server = key->server;

  kge_hash_scan (kge_key_value (key), 0, G_MAXSIZE, note_field, fields);
  for (guint i = 0; i < fields->len; i++)
    {
      g_autofree KgeSlice *name = g_array_index (fields, TimedField, i).name;
      gint64 deadline =
          bring_nearer (server, g_array_index (fields, TimedField, i).deadline, milliseconds);
      KgeSlice words[] = { KGE_LITERAL ("HPEXPIREAT"),  key->name,
                           KGE_INTEGER_TEXT (deadline), KGE_LITERAL ("FIELDS"),
                           KGE_LITERAL ("1"),           *name };

      kge_hash_set_deadline (server->heap, kge_key_value_address (key), *name, deadline);
      kge_key_note_field_deadline (key, deadline);
      if (deadline >= server->now)
        kge_feeds_append (server, key->db->number, G_N_ELEMENTS (words), words,
                          KGE_SLICE (NULL, 0));
    }
}

static void
move_key (KgeKey *key, gint64 milliseconds)
{
  gint64 deadline = bring_nearer (key->server, kge_key_deadline (key), milliseconds);
  KgeSlice words[] = { KGE_LITERAL ("PEXPIREAT"), key->name, KGE_INTEGER_TEXT (deadline) };

  kge_key_set_deadline (key, deadline);
  if (deadline >= key->server->now)
    kge_feeds_append (key->server, key->db->number, G_N_ELEMENTS (words), words,
                      KGE_SLICE (NULL, 0));
}

/* Returns whether the key has gone. Opening it is what expires it, or its fields. */
static gboolean
move_deadlines (KgeServer *server, const Timed *timed, gint64 milliseconds)
{
  KgeKey key;

  kge_key_open (&key, server, timed->db, kge_entry_key (timed->entry),
                KGE_OPEN_WRITE | KGE_OPEN_NO_TOUCH);
  if (key.entry == NULL)
    return TRUE;
  if (key.entry->has_deadline)
    move_key (&key, milliseconds);
  if (key.entry->has_field_deadlines)
    move_fields (&key, milliseconds);
  server->changes++;
  kge_key_open (&key, server, timed->db, key.name, KGE_OPEN_WRITE | KGE_OPEN_NO_TOUCH);
  return key.entry == NULL;
}

gint64
kge_fast_forward (KgeCall *call, gint64 milliseconds)
{
  g_autoptr (GArray) keys = g_array_new (FALSE, FALSE, sizeof (Timed));
  KgeServer *server = call->server;
  gint64 expired = 0;

  for (KgeDb *db = server->dbs; db < server->dbs + server->config->databases; db++)
    if (db->store->earliest != KGE_NEVER)
      kge_table_foreach (&db->store->table, note_key, &(Search){ keys, db });
  g_array_sort (keys, compare_deadlines);
  for (guint i = 0; i < keys->len; i++)
    expired += move_deadlines (server, &g_array_index (keys, Timed, i), milliseconds);
  call->propagated = TRUE;
  return expired;
}
