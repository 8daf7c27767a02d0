#include "kg-map.h"

#include "kg-reply-private.h"

#include <string.h>

struct KgMap
{
  GStringChunk *addresses;
  const char *owners[KG_N_SLOTS];
};

int
kg_slot_of_key (const char *key, gsize size)
{
  const char *open = size > 0 ? memchr (key, '{', size) : NULL;
  const char *close = open != NULL ? memchr (open, '}', key + size - open) : NULL;
  guint16 crc = 0;

  if (close != NULL && close > open + 1)
    {
      key = open + 1;
      size = close - key;
    }

  /* CRC-16/XMODEM. Its polynomial, x^16 + x^12 + x^5 + 1, takes a byte in three shifts. */
  for (gsize i = 0; i < size; i++)
    {
      guint top = (crc >> 8) ^ (guchar) key[i];

      top ^= top >> 4;
      crc = (guint16) ((crc << 8) ^ (top << 12) ^ (top << 5) ^ top);
    }
  return crc % KG_N_SLOTS;
}

static void
assign_range (KgMap *self, gint64 first, gint64 last, const char *address)
{
  const char *owner = g_string_chunk_insert_const (self->addresses, address);

  for (gint64 slot = MAX (first, 0); slot <= MIN (last, KG_N_SLOTS - 1); slot++)
    self->owners[slot] = owner;
}

KgMap *
kg_map_new (const char *owner)
{
  KgMap *self = g_new0 (KgMap, 1);

  self->addresses = g_string_chunk_new (256);
  if (owner != NULL)
    assign_range (self, 0, KG_N_SLOTS - 1, owner);
  return self;
}

KgMap *
kg_map_new_from_slots (const KgReply *slots, const char *asked, GHashTable *nodes)
{
  KgMap *self = kg_map_new (NULL);

  /* Each range is: first slot, last slot, the primary, its replicas. */
  for (gsize i = 0; i < MIN (kg_reply_get_length (slots), KG_N_SLOTS); i++)
    {
      const KgReply *range = kg_reply_get_element (slots, i);

      for (gsize j = 2; j < kg_reply_get_length (range); j++)
        {
          const KgReply *node = kg_reply_get_element (range, j);
          char *address =
              kg_announced_address (kg_reply_get_data (kg_reply_get_element (node, 0), NULL),
                                    kg_reply_get_integer (kg_reply_get_element (node, 1)), asked);

          if (j == 2)
            assign_range (self, kg_reply_get_integer (kg_reply_get_element (range, 0)),
                          kg_reply_get_integer (kg_reply_get_element (range, 1)), address);
          g_hash_table_insert (nodes, address,
                               g_strdup (kg_reply_get_data (kg_reply_get_element (node, 2), NULL)));
        }
    }
  return self;
}

void
kg_map_free (KgMap *self)
{
  g_string_chunk_free (self->addresses);
  g_free (self);
}

void
kg_map_assign (KgMap *self, int slot, const char *address)
{
  assign_range (self, slot, slot, address);
}

const char *
kg_map_get_owner (const KgMap *self, int slot)
{
  return self->owners[slot];
}

GStrv
kg_map_dup_primaries (const KgMap *self)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (int slot = 0; slot < KG_N_SLOTS; slot++)
    {
      const char *owner = self->owners[slot];

      if (owner != NULL && (slot == 0 || owner != self->owners[slot - 1])
          && g_hash_table_add (seen, (gpointer) owner))
        g_strv_builder_add (builder, owner);
    }
  return g_strv_builder_end (builder);
}

gboolean
kg_map_has_primary (const KgMap *self, const char *address)
{
  for (int slot = 0; slot < KG_N_SLOTS; slot++)
    if ((slot == 0 || self->owners[slot] != self->owners[slot - 1])
        && g_strcmp0 (self->owners[slot], address) == 0)
      return TRUE;
  return FALSE;
}

gboolean
kg_map_equal (const KgMap *self, const KgMap *other)
{
  for (int slot = 0; slot < KG_N_SLOTS; slot++)
    {
      gboolean repeats = slot > 0 && self->owners[slot] == self->owners[slot - 1]
                         && other->owners[slot] == other->owners[slot - 1];

      if (!repeats && g_strcmp0 (self->owners[slot], other->owners[slot]) != 0)
        return FALSE;
    }
  return TRUE;
}

char *
kg_announced_address (const char *host, gint64 port, const char *asked)
{
  g_autofree char *known = NULL;
  int unused;

  if (*host != '\0' || !kg_address_parse (asked, KG_DEFAULT_PORT, &known, &unused, NULL))
    known = g_utf8_make_valid (host, -1);
  return kg_address_format (known, (int) CLAMP (port, 0, G_MAXUINT16));
}

char *
kg_announced_address_parse (const char *text, const char *asked)
{
  const char *colon = strrchr (text, ':');
  g_autofree char *host = g_strndup (text, colon != NULL ? colon - text : 0);

  return kg_announced_address (host, colon != NULL ? g_ascii_strtoll (colon + 1, NULL, 10) : 0,
                               asked);
}

gboolean
kg_redirect_parse (const KgReply *reply, const char *asked, KgRedirect *redirect)
{
  g_auto (GStrv) words = NULL;
  guint64 slot;

  if (!kg_reply_is_error (reply, "MOVED ") && !kg_reply_is_error (reply, "ASK "))
    return FALSE;
  words = g_strsplit (kg_reply_get_data (reply, NULL), " ", 4);
  if (g_strv_length (words) != 3
      || !g_ascii_string_to_unsigned (words[1], 10, 0, KG_N_SLOTS - 1, &slot, NULL))
    return FALSE;
  *redirect =
      (KgRedirect){ (int) slot, kg_announced_address_parse (words[2], asked), words[0][0] == 'M' };
  return TRUE;
}
