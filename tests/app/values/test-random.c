/* Random edits of keys of every type. Each changes only its own keys and keeps their deadlines, and
 * undoing them in turn passes through every earlier state. */

#include "test-values.h"

#define N_ROUNDS 6
#define N_EDITS 14

static const char *const names[] = { "string", "hash", "list", "set", "zset", "stream", "spare" };

/* Few and short, so that twins and collisions are common. */
static GBytes *
random_word (void)
{
  static const char *const words[] = { "A", "B", "C", "", "\xff*", "12" };

  return test_bytes (words[g_test_rand_int_range (0, G_N_ELEMENTS (words))]);
}

static GBytes *
random_key (void)
{
  return test_bytes (names[g_test_rand_int_range (0, G_N_ELEMENTS (names))]);
}

/* Deadlines are whole hours apart, since a user without TIME keeps one only to the round trip. */
static char *
describe_key (KgKind kind, gint64 seconds, const KgReply *contents)
{
  GString *text = g_string_new (NULL);
  g_autoptr (GPtrArray) elements = NULL;
  g_autofree char *entries = NULL;

  g_string_printf (text, "%d %s", (int) (seconds < 0 ? seconds : (seconds + 1800) / 3600),
                   kg_kind_get_type (kind));
  if (kind == KG_KIND_STREAM)
    return g_string_free (g_string_append (text, entries = test_reply_format (contents)), FALSE);

  elements = kg_kind_flatten (kind, contents);
  for (guint i = 0; i < elements->len; i++)
    g_string_append_len (g_string_append_c (text, '|'), g_bytes_get_data (elements->pdata[i], NULL),
                         g_bytes_get_size (elements->pdata[i]));
  return g_string_free (text, FALSE);
}

/* Each key is read as every kind, in one round trip; its type tells which reply counts. */
static GStrv
describe_all (void)
{
  GStrv state = g_new0 (char *, G_N_ELEMENTS (names) + 1);
  GPtrArray *requests = kg_pipeline_new ();
  g_autoptr (KgReply) replies = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_ptr_array_add (requests, kg_request_new_words ("TYPE", names[i], NULL));
      for (KgKind kind = KG_KIND_STRING; kind <= KG_KIND_STREAM; kind++)
        g_ptr_array_add (requests, kg_kind_new_contents_request (kind, test_bytes (names[i])));
      g_ptr_array_add (requests, kg_request_new_words ("TTL", names[i], NULL));
    }
  replies = test_pipeline (test_other, requests, NULL);
  for (gsize i = 0, at = 0; i < G_N_ELEMENTS (names); i++, at += KG_KIND_STREAM + 2)
    {
      KgKind kind =
          kg_kind_from_type (kg_reply_get_data (kg_reply_get_element (replies, at), NULL));

      state[i] = describe_key (
          kind,
          kg_reply_get_exact_integer (kg_reply_get_element (replies, at + KG_KIND_STREAM + 1)),
          kg_reply_get_element (replies, at + kind));
    }
  return state;
}

static KgEdit *
new_addition (GBytes *key, KgKind kind)
{
  KgEdit *edit = kg_edit_new (key, kg_kind_get_type (kind));
  g_autoptr (GPtrArray) pairs = g_ptr_array_new ();

  g_ptr_array_add (pairs, random_word ());
  g_ptr_array_add (pairs, random_word ());
  if (kind == KG_KIND_HASH)
    kg_edit_change_field (edit, random_word (), NULL, random_word ());
  else if (kind == KG_KIND_LIST)
    kg_edit_push_item (edit, random_word (), g_test_rand_bit ());
  else if (kind == KG_KIND_SET)
    kg_edit_change_member (edit, random_word (), TRUE);
  else if (kind == KG_KIND_ZSET)
    kg_edit_change_score (edit, random_word (), NULL, test_bytes ("0.10"));
  else
    kg_edit_add_entry (edit, "*", pairs);
  return edit;
}

static KgEdit *
new_row_edit (GBytes *key, KgKind kind)
{
  g_autoptr (KgElements) rows = test_load_rows (g_bytes_get_data (key, NULL), NULL);
  guint n_rows = g_list_model_get_n_items (G_LIST_MODEL (rows));
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  g_autoptr (KgElement) changed = NULL;
  KgElement *row;

  if (n_rows == 0 || g_test_rand_int_range (0, 4) == 0)
    return new_addition (key, kind);

  if (kind == KG_KIND_STREAM || g_test_rand_bit ())
    {
      for (guint i = 0; i < n_rows; i++)
        if (g_test_rand_bit () || (chosen->len == 0 && i == n_rows - 1))
          g_ptr_array_add (chosen, kg_elements_get (rows, i));
      return kg_element_new_removal (chosen, key, kind, NULL);
    }

  row = kg_elements_get (rows, g_test_rand_int_range (0, n_rows));
  changed = kg_element_new_like (
      row, row->name != NULL && g_test_rand_bit () ? random_word () : row->name,
      kind == KG_KIND_ZSET ? test_bytes ("2.50") : random_word ());
  return kg_element_new_change (row, key, kind, changed);
}

static KgEdit *
new_value_edit (GBytes *name)
{
  g_autoptr (KgKey) key = test_load_key (g_bytes_get_data (name, NULL));
  KgKind kind = kg_key_get_kind (key);
  g_autoptr (KgReply) reply = NULL;
  g_autoptr (GBytes) before = NULL;
  KgEdit *edit;

  if (kind != KG_KIND_STRING && kind != KG_KIND_NONE)
    return new_row_edit (name, kind);

  reply = test_send (test_other, kg_request_new ("GET", name, NULL), NULL);
  before = kg_reply_dup_bytes (reply);
  edit = kg_edit_new (name, kg_key_get_type_name (key));
  kg_edit_change_string (edit, before, random_word ());
  return edit;
}

static KgEdit *
new_random_edit (gboolean *keeps_ttl)
{
  int choice = g_test_rand_int_range (0, 12);

  *keeps_ttl = choice > 3;
  if (choice == 0)
    return kg_edit_new_ttl (random_key (), g_test_rand_bit () ? KG_TTL_NONE : 3 * 3600 * 1000);
  if (choice == 1)
    return kg_edit_new_delete (random_key ());
  if (choice == 2)
    return kg_edit_new_duplicate (random_key (), random_key (), g_test_rand_bit ());
  if (choice == 3)
    return kg_edit_new_rename (test_database, random_key (), random_key (), g_test_rand_bit ());
  return new_value_edit (random_key ());
}

static void
fill (void)
{
  test_run (test_other, "DEL string hash list set zset stream spare");
  test_run (test_other, "SET string A");
  test_run (test_other, "HSET hash A 1 B 2");
  test_run (test_other, "RPUSH list A B A C A A A");
  test_run (test_other, "SADD set A 12");
  test_run (test_other, "ZADD zset 0.1 A inf B");
  test_run (test_other, "XADD stream 1-1 f v");
  test_run (test_other, "XADD stream 2-1 f v");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_test_rand_bit ())
      test_run (test_other, "EXPIRE %s %d", names[i], (int) (4 + i) * 3600);
}

static void
check_effects (KgEdit *edit, gboolean keeps_ttl, GStrv before, GStrv after)
{
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      gboolean is_named = kg_bytes_is_text (kg_edit_get_key (edit), names[i])
                          || kg_bytes_is_text (kg_edit_get_new_key (edit), names[i]);

      if (!is_named || !kg_edit_has_run (edit))
        g_assert_cmpstr (after[i], ==, before[i]);
      else if (keeps_ttl && kg_edit_key_existed (edit) && kg_edit_key_exists (edit))
        g_assert_cmpint (g_ascii_strtoll (after[i], NULL, 10), ==,
                         g_ascii_strtoll (before[i], NULL, 10));
    }
}

static gboolean
holds_stream (GBytes *name)
{
  g_autoptr (KgReply) type = test_send (test_other, kg_request_new ("TYPE", name, NULL), NULL);

  return kg_reply_is_text (type, "stream");
}

static void
run_round (void)
{
  g_autoptr (GPtrArray) states = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  g_autoptr (GPtrArray) inverses = g_ptr_array_new_with_free_func ((GDestroyNotify) kg_edit_unref);

  fill ();
  g_ptr_array_add (states, describe_all ());
  for (int i = 0; i < N_EDITS; i++)
    {
      gboolean keeps_ttl;
      g_autoptr (KgEdit) edit = new_random_edit (&keeps_ttl);
      g_autoptr (GError) error = NULL;
      gboolean done = test_try_edit (edit, &error);
      g_auto (GStrv) state = describe_all ();

      if (!done && error->domain != KG_EDIT_ERROR)
        g_assert_error (error, KG_ERROR, KG_ERROR_UNAVAILABLE);
      if (!done)
        g_assert_cmpstrv (state, states->pdata[states->len - 1]);
      if (!done || !kg_edit_has_run (edit))
        continue;
      check_effects (edit, keeps_ttl, states->pdata[states->len - 1], state);
      g_ptr_array_add (inverses, kg_edit_new_inverse (edit));
      g_ptr_array_add (states, g_steal_pointer (&state));
    }

  for (guint i = inverses->len; i > 0; i--)
    {
      g_auto (GStrv) state = NULL;
      g_autoptr (GError) error = NULL;

      /* A stream remembers an entry that was added and taken back, so older copies no longer fit.
       */
      if (!test_try_edit (inverses->pdata[i - 1], &error))
        {
          g_assert_error (error, KG_EDIT_ERROR, KG_EDIT_ERROR_STALE);
          g_assert_true (holds_stream (kg_edit_get_key (inverses->pdata[i - 1])));
          return;
        }
      state = describe_all ();
      g_assert_cmpstrv (state, states->pdata[i - 1]);
    }
}

static void
test_unrestricted (void)
{
  for (int i = 0; i < N_ROUNDS; i++)
    run_round ();
}

static void
test_without_transactions (void)
{
  test_restrict_user ("-@transaction");
  test_unrestricted ();
}

static void
test_without_dangerous_commands (void)
{
  test_restrict_user ("-@dangerous -@scripting -time -memory");
  test_unrestricted ();
}

void
test_add_random_tests (void)
{
  test_values_add ("/random/unrestricted", test_unrestricted);
  test_values_add ("/random/without-transactions", test_without_transactions);
  test_values_add ("/random/without-dangerous-commands", test_without_dangerous_commands);
}
