#include "kg-type.h"

#include "kg-bytes.h"

/* Even, and well below what a script can unpack. */
#define ARGUMENTS_PER_COMMAND 500

static const struct
{
  const char *type;
  const char *length;
  const char *read;
  const char *read_arguments[4];
  const char *write;
} kinds[] = {
  [KG_KIND_NONE] = { "none" },
  [KG_KIND_STRING] = { "string", "STRLEN", "GET", { NULL }, "SET" },
  [KG_KIND_HASH] = { "hash", "HLEN", "HGETALL", { NULL }, "HSET" },
  [KG_KIND_LIST] = { "list", "LLEN", "LRANGE", { "0", "-1" }, "RPUSH" },
  [KG_KIND_SET] = { "set", "SCARD", "SMEMBERS", { NULL }, "SADD" },
  [KG_KIND_ZSET] = { "zset", "ZCARD", "ZRANGE", { "0", "-1", "WITHSCORES" }, "ZADD" },
  [KG_KIND_STREAM] = { "stream", "XLEN", "XRANGE", { "-", "+" } },
  [KG_KIND_JSON] = { KG_JSON_TYPE, NULL, "JSON.GET", { NULL }, "JSON.SET" },
  [KG_KIND_OTHER] = { NULL },
};

KgKind
kg_kind_from_type (const char *type)
{
  KgKind kind = KG_KIND_NONE;

  while (kind < KG_KIND_OTHER && !g_str_equal (type, kinds[kind].type))
    kind++;
  return kind;
}

const char *
kg_kind_get_type (KgKind kind)
{
  return kinds[kind].type;
}

KgRequest *
kg_kind_new_length_request (KgKind kind, GBytes *key)
{
  return kinds[kind].length != NULL ? kg_request_new (kinds[kind].length, key, NULL) : NULL;
}

KgRequest *
kg_kind_new_contents_request (KgKind kind, GBytes *key)
{
  KgRequest *request;

  if (kinds[kind].read == NULL)
    return NULL;

  request = kg_request_new (kinds[kind].read, key, NULL);
  for (const char *const *word = kinds[kind].read_arguments; *word != NULL; word++)
    kg_request_add_text (request, *word);
  return request;
}

static int
compare_first (gconstpointer a, gconstpointer b, gpointer unused)
{
  return g_bytes_compare (*(GBytes *const *) a, *(GBytes *const *) b);
}

GPtrArray *
kg_kind_flatten (KgKind kind, const KgReply *contents)
{
  GPtrArray *elements = kg_bytes_array_new ();
  gsize width = kind == KG_KIND_HASH || kind == KG_KIND_ZSET ? 2 : 1;
  gsize length = kg_reply_get_length (contents) / width * width;
  gsize size;
  const char *data = kg_reply_get_data (contents, &size);

  if (kg_reply_get_kind (contents) == KG_REPLY_STRING)
    g_ptr_array_add (elements, g_bytes_new (data, size));

  /* ZRANGE puts the score second, and ZADD first. */
  for (gsize i = 0; i < length; i++)
    {
      data = kg_reply_get_data (kg_reply_get_element (contents, kind == KG_KIND_ZSET ? i ^ 1 : i),
                                &size);
      g_ptr_array_add (elements, g_bytes_new (data, size));
    }

  if (kind == KG_KIND_HASH || kind == KG_KIND_SET)
    g_qsort_with_data (elements->pdata, length / width, width * sizeof (gpointer), compare_first,
                       NULL);
  return elements;
}

void
kg_kind_add_rebuild (KgKind kind, GBytes *key, GPtrArray *elements, GPtrArray *requests)
{
  KgRequest *request = NULL;

  for (guint i = 0; i < elements->len; i++)
    {
      if (i % ARGUMENTS_PER_COMMAND == 0)
        {
          request = kg_request_new (kinds[kind].write, key, NULL);
          g_ptr_array_add (requests, request);
          if (kind == KG_KIND_JSON)
            kg_request_add_text (request, ".");
        }
      kg_request_add_bytes (request, elements->pdata[i]);
    }
}

gboolean
kg_may_have_field_ttls (KgSession *session)
{
  return kg_session_lists (session, "HPTTL") || kg_session_can (session, "HPTTL");
}

gboolean
kg_error_is_unknown_command (const GError *error)
{
  return g_error_matches (error, KG_ERROR, KG_ERROR_UNAVAILABLE)
         && !g_str_has_prefix (error->message, "NOPERM");
}
