#include "server/registry.h"

#include "commands/families.h"
#include "server/user.h"

#define BUCKET_BITS 10
#define BUCKETS (1 << BUCKET_BITS)

/* A name's first and last bytes with the case bit set: all of it, if it has at most 16. */
typedef struct
{
  guint64 head;
  guint64 tail;
} Signature;

typedef struct
{
  Signature signature;
  gsize length;
  KgeCommandSlot *slot;
} Bucket;

struct KgeRegistry
{
  Bucket buckets[BUCKETS];
  KgeCommandSlot slots[KGE_MAX_COMMANDS];
  guint count;
  guint name_count;
};

static inline Signature
sign (KgeSlice name)
{
  const guchar *bytes = (const guchar *) name.data;
  const guchar *end = bytes + name.length;
  Signature signature = { 0, 0 };

  if (name.length >= 8)
    signature = (Signature){ kge_load_64 (bytes), kge_load_64 (end - 8) };
  else if (name.length >= 4)
    signature = (Signature){ kge_load_32 (bytes), kge_load_32 (end - 4) };
  else if (name.length > 0)
    signature = (Signature){ bytes[0] | bytes[name.length / 2] << 8, end[-1] };
  signature.head |= 0x2020202020202020u;
  signature.tail |= 0x2020202020202020u;
  return signature;
}

/* The name's bucket, or the empty one where it would be. */
static inline Bucket *
find_bucket (KgeRegistry *registry, KgeSlice name)
{
  Signature signature = sign (name);
  gsize index =
      ((signature.head + signature.tail * 31) * 0x9E3779B97F4A7C15u) >> (64 - BUCKET_BITS);

  for (;; index = (index + 1) % BUCKETS)
    {
      Bucket *bucket = &registry->buckets[index];

      if (G_LIKELY (bucket->length == name.length && bucket->signature.head == signature.head
                    && bucket->signature.tail == signature.tail)
          && (name.length <= 16 || kge_slice_is (name, bucket->slot->name)))
        return bucket;
      if (bucket->slot == NULL)
        return bucket;
    }
}

static void
index_names (KgeRegistry *registry)
{
  memset (registry->buckets, 0, sizeof registry->buckets);
  registry->name_count = 0;
  for (KgeCommandSlot *slot = registry->slots; slot < registry->slots + registry->count; slot++)
    if (slot->container == NULL && slot->name[0] != '\0')
      {
        KgeSlice name = kge_slice_of (slot->name);

        *find_bucket (registry, name) = (Bucket){ sign (name), name.length, slot };
        registry->name_count++;
      }
}

static KgeCommandSlot *
add_slot (KgeRegistry *registry, const KgeCommand *command, KgeCommandSlot *container)
{
  KgeCommandSlot *slot = &registry->slots[registry->count];

  g_assert (registry->count < KGE_MAX_COMMANDS);
  slot->command = command;
  slot->id = registry->count++;
  slot->container = container;
  slot->name = g_strdup (command->name);
  slot->full_name = container != NULL ? g_strconcat (container->name, "|", command->name, NULL)
                                      : g_strdup (command->name);
  if (container != NULL)
    {
      slot->group = container->group;
      container->subcommand_count++;
    }
  return slot;
}

static void
add_command (KgeRegistry *registry, const KgeCommand *command, const char *group)
{
  KgeCommandSlot *slot = add_slot (registry, command, NULL);

  slot->group = group;
  if (command->subcommands == NULL)
    return;
  slot->subcommands = slot + 1;
  for (const KgeCommand *row = command->subcommands; row->name != NULL; row++)
    add_slot (registry, row, slot);
  add_slot (registry, &kge_help_subcommand, slot);
}

KgeRegistry *
kge_registry_new (void)
{
  KgeRegistry *registry = g_new0 (KgeRegistry, 1);

  for (const KgeFamily *family = kge_families; family->group != NULL; family++)
    for (const KgeCommand *command = family->commands; command->name != NULL; command++)
      add_command (registry, command, family->group);
  index_names (registry);
  return registry;
}

void
kge_registry_free (KgeRegistry *registry)
{
  for (guint i = 0; i < registry->count; i++)
    {
      g_free (registry->slots[i].name);
      g_free (registry->slots[i].full_name);
      g_free (registry->slots[i].latencies);
      g_free (registry->slots[i].infos[0]);
      g_free (registry->slots[i].infos[1]);
    }
  g_free (registry);
}

guint
kge_slot_categories (const KgeCommandSlot *slot)
{
  /* One row serves every container's HELP, which belongs to its siblings' family. */
  return kge_command_categories (slot->command)
         | (slot->command == &kge_help_subcommand ? slot->container->subcommands->command->acl : 0);
}

gboolean
kge_slot_is_in_category (const KgeCommandSlot *slot, KgeSlice name)
{
  int index = kge_choice_index (KGE_ACL_CATEGORY_NAMES, name);

  return index >= 0 && kge_slot_categories (slot) & 1u << index;
}

KgeCommandSlot *
kge_registry_slots (KgeRegistry *registry, guint *count)
{
  *count = registry->count;
  return registry->slots;
}

guint
kge_registry_count_names (const KgeRegistry *registry)
{
  return registry->name_count;
}

/* From the @slot that the first word names, if any, to the one that runs. */
static inline KgeCommandSlot *
descend (KgeCommandSlot *slot, int argc, const KgeSlice *argv)
{
  if (G_LIKELY (slot == NULL || slot->subcommands == NULL || argc == 1))
    return slot;
  for (guint i = 0; i < slot->subcommand_count; i++)
    if (kge_slice_is (argv[1], slot->subcommands[i].name))
      return &slot->subcommands[i];
  return NULL;
}

KgeCommandSlot *
kge_registry_find (KgeRegistry *registry, int argc, const KgeSlice *argv)
{
  return descend (find_bucket (registry, argv[0])->slot, argc, argv);
}

KgeCommandSlot *
kge_registry_find_full_name (KgeRegistry *registry, KgeSlice full_name)
{
  KgeCommandSlot *called = find_bucket (registry, full_name)->slot;

  if (called != NULL && kge_slice_is (full_name, called->full_name))
    return called;
  for (guint i = 0; i < registry->count; i++)
    if (kge_slice_is (full_name, registry->slots[i].full_name))
      return &registry->slots[i];
  return NULL;
}

KgeCommandSlot *
kge_registry_find_original (KgeRegistry *registry, int argc, const KgeSlice *argv)
{
  KgeCommandSlot *slot = find_bucket (registry, argv[0])->slot;

  return descend (slot != NULL ? slot : kge_registry_find_full_name (registry, argv[0]), argc,
                  argv);
}

gboolean
kge_registry_rename (KgeRegistry *registry, const char *name, const char *new_name)
{
  KgeCommandSlot *slot = find_bucket (registry, kge_slice_of (name))->slot;

  if (slot == NULL || find_bucket (registry, kge_slice_of (new_name))->slot != NULL)
    return FALSE;
  g_free (slot->name);
  slot->name = g_ascii_strdown (new_name, -1);
  index_names (registry);
  return TRUE;
}
