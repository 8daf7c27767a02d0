#include "persist/rdb-skip.h"

#define MODULE_NAME_LENGTH 9

/* A module's data is a run of tagged items. */
enum
{
  ITEM_END,
  ITEM_SIGNED,
  ITEM_UNSIGNED,
  ITEM_FLOAT,
  ITEM_DOUBLE,
  ITEM_STRING,
};

/* An array's element has its index and one of these tags. */
enum
{
  ELEMENT_STRING,
  ELEMENT_INTEGER,
  ELEMENT_DOUBLE,
  ELEMENT_SHORT_STRING,
};

const char *
kge_rdb_describe_unsupported (const KgeRdbInput *input, guint type)
{
  if (type == KGE_RDB_MODULE || type == KGE_RDB_EARLY_MODULE)
    return "a module's value";
  return type == KGE_RDB_ARRAY && input->version != KGE_RDB_VALKEY_VERSION ? "an array" : NULL;
}

static void
skip_module_items (KgeRdbInput *input)
{
  for (guint64 tag; (tag = kge_rdb_read_length (input)) != ITEM_END;)
    if (tag == ITEM_SIGNED || tag == ITEM_UNSIGNED)
      kge_rdb_read_length (input);
    else if (tag == ITEM_FLOAT || tag == ITEM_DOUBLE)
      kge_rdb_read_bytes (input, tag == ITEM_FLOAT ? 4 : 8);
    else if (tag == ITEM_STRING)
      kge_rdb_read_string (input);
    else
      kge_rdb_damaged (input, "a module's data has an item of an unknown kind");
}

static void
skip_array (KgeRdbInput *input)
{
  guint64 left = kge_rdb_read_length (input);
  gboolean has_insert_position = kge_rdb_read_length (input) != 0;

  if (has_insert_position)
    kge_rdb_read_length (input);
  while (kge_rdb_has_more (input, &left))
    {
      guint64 tag;

      kge_rdb_read_length (input);
      tag = kge_rdb_read_length (input);
      if (tag == ELEMENT_STRING || tag == ELEMENT_SHORT_STRING)
        kge_rdb_read_string (input);
      else if (tag == ELEMENT_INTEGER || tag == ELEMENT_DOUBLE)
        kge_rdb_read_bytes (input, 8);
      else
        kge_rdb_damaged (input, "an array has an element of an unknown kind");
    }
}

void
kge_rdb_skip_value (KgeRdbInput *input, guint type)
{
  if (type == KGE_RDB_ARRAY)
    skip_array (input);
  else if (type == KGE_RDB_EARLY_MODULE)
    kge_rdb_fail (input, KGE_ERROR_IO, "only its module can tell where a pre-release value ends");
  else
    {
      kge_rdb_read_length (input);
      skip_module_items (input);
    }
}

char *
kge_rdb_skip_module_aux (KgeRdbInput *input)
{
  static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  guint64 id = kge_rdb_read_length (input);
  char *name = g_malloc0 (MODULE_NAME_LENGTH + 1);

  for (guint i = 0; i < MODULE_NAME_LENGTH; i++)
    name[i] = letters[(id >> (58 - 6 * i)) & 0x3F];
  skip_module_items (input);
  return name;
}

void
kge_rdb_skip_key_metadata (KgeRdbInput *input)
{
  for (guint64 left = kge_rdb_read_length (input); kge_rdb_has_more (input, &left);)
    {
      kge_rdb_read_bytes (input, 4);
      skip_module_items (input);
    }
}

void
kge_rdb_skip_slot_import (KgeRdbInput *input)
{
  kge_rdb_read_string (input);
  for (guint64 left = kge_rdb_read_length (input); kge_rdb_has_more (input, &left);)
    {
      kge_rdb_read_length (input);
      kge_rdb_read_length (input);
    }
}
