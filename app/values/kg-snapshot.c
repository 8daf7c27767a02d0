/* A header, the fields' deadlines, then the payload or the elements. In a list, each item follows
 * its size. */

#include "kg-snapshot.h"

#include "kg-bytes.h"

typedef struct
{
  gsize form;
  gsize contents_offset;
} Header;

static Header
get_header (GBytes *snapshot)
{
  Header header;

  memcpy (&header, g_bytes_get_data (snapshot, NULL), sizeof header);
  return header;
}

static GBytes *
dup_contents (GBytes *snapshot)
{
  gsize offset = get_header (snapshot).contents_offset;

  return g_bytes_new_from_bytes (snapshot, offset, g_bytes_get_size (snapshot) - offset);
}

static void
append_list (GString *snapshot, GPtrArray *items)
{
  for (guint i = 0; i < items->len; i++)
    {
      gsize size;
      const char *data = g_bytes_get_data (items->pdata[i], &size);

      g_string_append_len (snapshot, (const char *) &size, sizeof size);
      g_string_append_len (snapshot, data, size);
    }
}

static GPtrArray *
read_list (GBytes *snapshot, gsize start, gsize end)
{
  GPtrArray *items = kg_bytes_array_new ();
  const char *data = g_bytes_get_data (snapshot, NULL);

  for (gsize at = start, size; at < end; at += sizeof size + size)
    {
      memcpy (&size, data + at, sizeof size);
      g_ptr_array_add (items, g_bytes_new_from_bytes (snapshot, at + sizeof size, size));
    }
  return items;
}

KgRequest *
kg_snapshot_new_request (KgKind form, GBytes *key)
{
  return form == KG_SNAPSHOT_DUMPED ? kg_request_new ("DUMP", key, NULL)
                                    : kg_kind_new_contents_request (form, key);
}

GBytes *
kg_snapshot_new (KgKind form, const KgReply *reply, GPtrArray *deadlines)
{
  g_autoptr (GPtrArray) elements = NULL;
  GString *snapshot;
  gsize size;
  const char *data = kg_reply_get_data (reply, &size);

  if (kg_reply_get_kind (reply) != KG_REPLY_STRING && kg_reply_get_length (reply) == 0)
    return NULL;

  snapshot = g_string_set_size (g_string_new (NULL), sizeof (Header));
  if (deadlines != NULL)
    append_list (snapshot, deadlines);
  memcpy (snapshot->str, &(Header){ form, snapshot->len }, sizeof (Header));
  if (form == KG_SNAPSHOT_DUMPED)
    return g_string_free_to_bytes (g_string_append_len (snapshot, data, size));

  elements = kg_kind_flatten (form, reply);
  append_list (snapshot, elements);
  return g_string_free_to_bytes (snapshot);
}

KgKind
kg_snapshot_get_form (GBytes *snapshot)
{
  return snapshot != NULL ? (KgKind) get_header (snapshot).form : KG_SNAPSHOT_DUMPED;
}

gboolean
kg_snapshot_equal (GBytes *a, GBytes *b)
{
  g_autoptr (GBytes) in_a = a != NULL ? dup_contents (a) : NULL;
  g_autoptr (GBytes) in_b = b != NULL ? dup_contents (b) : NULL;

  return kg_snapshot_get_form (a) == kg_snapshot_get_form (b) && kg_bytes_equal (in_a, in_b);
}

void
kg_snapshot_add_restore (GBytes *snapshot, GBytes *key, GPtrArray *requests)
{
  Header header = get_header (snapshot);
  g_autoptr (GPtrArray) elements = NULL;
  g_autoptr (GPtrArray) deadlines = NULL;
  KgRequest *request;

  if (header.form == KG_SNAPSHOT_DUMPED)
    {
      g_autoptr (GBytes) payload = dup_contents (snapshot);

      request = kg_request_new ("RESTORE", key, NULL);
      kg_request_add_integer (request, 0);
      kg_request_add_bytes (request, payload);
      kg_request_add_text (request, "REPLACE");
      g_ptr_array_add (requests, request);
      return;
    }

  elements = read_list (snapshot, header.contents_offset, g_bytes_get_size (snapshot));
  g_ptr_array_add (requests, kg_request_new ("DEL", key, NULL));
  kg_kind_add_rebuild (kg_snapshot_get_form (snapshot), key, elements, requests);

  deadlines = read_list (snapshot, sizeof header, header.contents_offset);
  for (guint i = 0; i < deadlines->len; i += 2)
    {
      request = kg_request_new ("HPEXPIREAT", key, deadlines->pdata[i + 1], NULL);
      kg_request_add_text (request, "FIELDS");
      kg_request_add_integer (request, 1);
      kg_request_add_bytes (request, deadlines->pdata[i]);
      g_ptr_array_add (requests, request);
    }
}
