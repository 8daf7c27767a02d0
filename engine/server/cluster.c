#include "server/cluster.h"

typedef struct
{
  const KgeSlice *argv;
  int slot;
  gboolean is_shared;
} Comparison;

/* CRC-16/XMODEM. */
static guint16
checksum (KgeSlice bytes)
{
  guint16 crc = 0;

  for (gsize i = 0; i < bytes.length; i++)
    {
      guint top = (crc >> 8) ^ (guchar) bytes.data[i];

      top ^= top >> 4;
      crc = (crc << 8) ^ (top << 12) ^ (top << 5) ^ top;
    }
  return crc;
}

int
kge_key_slot (KgeSlice key)
{
  const char *open = key.length > 0 ? memchr (key.data, '{', key.length) : NULL;
  const char *close = open != NULL ? memchr (open, '}', key.data + key.length - open) : NULL;

  if (close != NULL && close > open + 1)
    key = KGE_SLICE (open + 1, close - open - 1);
  return checksum (key) % KGE_SLOT_COUNT;
}

static void
compare_slot (int index, KgeKeyUse use, void *user_data)
{
  Comparison *comparison = user_data;
  int slot = kge_key_slot (comparison->argv[index]);

  if (comparison->slot == KGE_NO_SLOT)
    comparison->slot = slot;
  comparison->is_shared &= slot == comparison->slot;
}

gboolean
kge_keys_share_slot (const KgeCommand *command, int argc, const KgeSlice *argv, int *slot)
{
  Comparison comparison = { argv, *slot, TRUE };

  kge_command_find_keys (command, argc, argv, compare_slot, &comparison);
  *slot = comparison.slot;
  return comparison.is_shared;
}
