/* One server's commands by name, with their statistics. */

#pragma once

#include "commands/command.h"

#define KGE_MAX_COMMANDS 512
#define KGE_LATENCY_BUCKETS 32

typedef struct KgeCommandSlot KgeCommandSlot;

struct KgeCommandSlot
{
  const KgeCommand *command;
  guint64 calls;
  guint64 timed_calls; /* Quick commands are timed by sampling. */
  guint64 timed_nanoseconds;
  guint64 rejected_calls;
  guint64 failed_calls;
  guint id; /* Below KGE_MAX_COMMANDS. */
  guint subcommand_count;
  KgeCommandSlot *subcommands;
  KgeCommandSlot *container;
  const char *group;
  char *full_name;    /* Such as "config|get". */
  char *name;         /* What clients call it, which `rename-command` changes; "" if removed. */
  guint64 *latencies; /* Timed calls by the bits of their microseconds; NULL before the first. */
  KgeSlice *infos[2]; /* What COMMAND INFO replies in RESP2 and RESP3, once it has been asked. */
};

typedef struct KgeRegistry KgeRegistry;

KgeRegistry *kge_registry_new (void);
void kge_registry_free (KgeRegistry *registry);

/* All slots, subcommands included, in the order of their ids. */
KgeCommandSlot *kge_registry_slots (KgeRegistry *registry, guint *count);

/* How many commands can be called, without their subcommands. */
guint kge_registry_count_names (const KgeRegistry *registry);

/* The command or subcommand that @argv calls, or NULL. The arity is not checked. */
KgeCommandSlot *kge_registry_find (KgeRegistry *registry, int argc, const KgeSlice *argv);

/* By the original name, such as "get", "config" or "config|get", in any letter case. */
KgeCommandSlot *kge_registry_find_full_name (KgeRegistry *registry, KgeSlice full_name);

/* For a replayed command, which may bear a name that `rename-command` has taken away. */
KgeCommandSlot *kge_registry_find_original (KgeRegistry *registry, int argc, const KgeSlice *argv);

/* Returns FALSE if there is no command @name, or @new_name is taken. */
gboolean kge_registry_rename (KgeRegistry *registry, const char *name, const char *new_name);

static inline gboolean
kge_command_takes (const KgeCommand *command, int argc)
{
  return command->arity > 0 ? argc == command->arity : argc >= -command->arity;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgeRegistry, kge_registry_free)

/* Bits of KgeAclCategory. */
guint kge_slot_categories (const KgeCommandSlot *slot);
gboolean kge_slot_is_in_category (const KgeCommandSlot *slot, KgeSlice name);
