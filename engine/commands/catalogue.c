/* COMMAND, HELP and the console's help: all are views of the command table. */

#include "base/glob.h"
#include "commands/arguments.h"
#include "commands/families.h"
#include "server/server.h"
#include "server/user.h"

/* Each in the order of its bits. */
#define FLAG_NAMES                                                                                 \
  "write readonly denyoom admin pubsub noscript blocking loading stale skip_monitor skip_slowlog " \
  "fast no_auth no_mandatory_keys no_multi allow_busy"
#define USE_NAMES "RO RW OW RM access update insert delete not_key"

typedef void (*Describer) (KgeCall *call, KgeCommandSlot *slot);

typedef struct
{
  KgeCall *call;
  gboolean with_flags;
  gsize count;
} KeyListing;

static const char *
syntax_of (const KgeCommand *command)
{
  return command->syntax != NULL ? command->syntax : "";
}

/* Returns how many it replied. */
static gsize
reply_bit_names (KgeCall *call, guint bits, const char *names, const char *prefix)
{
  gsize count = 0;

  for (; *names != '\0'; bits >>= 1)
    {
      int length = strcspn (names, " ");
      char word[32];

      if (bits & 1)
        {
          g_snprintf (word, sizeof word, "%s%.*s", prefix, length, names);
          kge_reply_status (call, word);
        }
      count += bits & 1;
      names += length + (names[length] == ' ');
    }
  return count;
}

static void
reply_bit_set (KgeCall *call, guint bits, const char *names, const char *prefix)
{
  gsize mark = kge_reply_mark (call);

  kge_reply_set_at (call, mark, reply_bit_names (call, bits, names, prefix));
}

static void
begin_step (KgeCall *call, const char *name, const char *type, gsize pairs)
{
  kge_reply_text (call, name);
  kge_reply_map (call, 2);
  kge_reply_text_field (call, "type", type);
  kge_reply_text (call, "spec");
  kge_reply_map (call, pairs);
}

static void
reply_key_spec (KgeCall *call, const KgeKeyRange *range)
{
  kge_reply_map (call, 3);
  kge_reply_text (call, "flags");
  reply_bit_set (call, range->use, USE_NAMES, "");
  begin_step (call, "begin_search", "index", 1);
  kge_reply_integer_field (call, "index", range->first - range->counted);
  begin_step (call, "find_keys", range->counted ? "keynum" : "range", 3);
  if (range->counted)
    {
      kge_reply_integer_field (call, "keynumidx", 0);
      kge_reply_integer_field (call, "firstkey", 1);
    }
  else
    kge_reply_integer_field (call, "lastkey",
                             range->last < 0 ? range->last : range->last - range->first);
  kge_reply_integer_field (call, "keystep", range->step);
  if (!range->counted)
    kge_reply_integer_field (call, "limit", 0);
}

typedef struct
{
  int first;
  int last;
  int step;
  gboolean is_movable; /* The three above do not cover all keys. */
} PlainKeys;

static PlainKeys
find_plain_keys (const KgeCommand *command)
{
  PlainKeys keys = { .is_movable =
                         command->find_keys != NULL && !(command->flags & KGE_CMD_FIXED_KEYS) };

  for (gsize i = 0; i < G_N_ELEMENTS (command->keys) && command->keys[i].first > 0; i++)
    {
      const KgeKeyRange *range = &command->keys[i];

      if (range->counted || (i > 0 && range->first != keys.last + 1))
        keys.is_movable = TRUE;
      else
        keys = (PlainKeys){ i > 0 ? keys.first : range->first, range->last, range->step,
                            keys.is_movable };
    }
  return keys;
}

static void
reply_info (KgeCall *call, KgeCommandSlot *slot)
{
  const KgeCommand *command = slot->command;
  PlainKeys keys = find_plain_keys (command);
  gsize ranges = (command->keys[0].first > 0) + (command->keys[1].first > 0);
  gsize mark, count;

  kge_reply_array (call, 10);
  kge_reply_text (call, slot->full_name);
  kge_reply_integer (call, command->arity);
  mark = kge_reply_mark (call);
  count = reply_bit_names (call, command->flags, FLAG_NAMES, "");
  kge_reply_set_at (call, mark, count + reply_bit_names (call, keys.is_movable, "movablekeys", ""));
  kge_reply_integer (call, keys.first);
  kge_reply_integer (call, keys.last);
  kge_reply_integer (call, keys.step);
  reply_bit_set (call, kge_slot_categories (slot), KGE_ACL_CATEGORY_NAMES, "@");
  kge_reply_set (call, 0);
  kge_reply_set (call, ranges);
  for (gsize i = 0; i < ranges; i++)
    reply_key_spec (call, &command->keys[i]);
  kge_reply_array (call, slot->subcommand_count);
  for (guint i = 0; i < slot->subcommand_count; i++)
    reply_info (call, &slot->subcommands[i]);
}

/* Some clients ask for all of it each time that they connect. */
static void
reply_kept_info (KgeCall *call, KgeCommandSlot *slot)
{
  KgeSlice **kept = &slot->infos[call->protocol == 3];
  KgeBuffer *output = call->output;
  gsize start = output->length;

  if (*kept != NULL)
    {
      kge_buffer_append (output, **kept);
      return;
    }
  reply_info (call, slot);
  if (!output->failed)
    *kept = kge_slices_copy (&KGE_SLICE (output->data + start, output->length - start), 1);
}

static void
reply_docs (KgeCall *call, KgeCommandSlot *slot)
{
  const char *syntax = syntax_of (slot->command);

  kge_reply_text (call, slot->full_name);
  kge_reply_map (call, 2 + (slot->subcommand_count > 0 || syntax[0] != '\0'));
  kge_reply_text_field (call, "summary", slot->command->summary);
  kge_reply_text_field (call, "group", slot->group);
  if (slot->subcommand_count > 0)
    {
      kge_reply_text (call, "subcommands");
      kge_reply_map (call, slot->subcommand_count);
      for (guint i = 0; i < slot->subcommand_count; i++)
        reply_docs (call, &slot->subcommands[i]);
    }
  else if (syntax[0] != '\0')
    {
      /* redis-cli shows an argument's name as it is, so one can carry the whole syntax. */
      kge_reply_text (call, "arguments");
      kge_reply_array (call, 1);
      kge_reply_map (call, 2);
      kge_reply_text_field (call, "name", syntax);
      kge_reply_text_field (call, "type", "string");
    }
}

static gboolean
is_offered (const KgeCommandSlot *slot)
{
  return (slot->container != NULL ? slot->container : slot)->name[0] != '\0';
}

/* Describes the commands that the call names, or all. Returns how many. */
static gsize
describe (KgeCall *call, Describer describer, gboolean marks_unknown)
{
  guint total;
  KgeCommandSlot *slots = kge_registry_slots (call->server->registry, &total);
  gsize count = 0;

  for (guint i = 0; i < total && call->argc <= 2; i++)
    if (slots[i].container == NULL && is_offered (&slots[i]))
      {
        describer (call, &slots[i]);
        count++;
      }
  for (int i = 2; i < call->argc; i++)
    {
      KgeCommandSlot *slot = kge_registry_find_full_name (call->server->registry, call->argv[i]);
      gboolean is_known = slot != NULL && is_offered (slot);

      if (is_known)
        describer (call, slot);
      else if (marks_unknown)
        kge_reply_null (call);
      count += is_known || marks_unknown;
    }
  return count;
}

static void
cmd_info (KgeCall *call)
{
  gsize mark = kge_reply_mark (call);

  kge_reply_array_at (call, mark, describe (call, reply_kept_info, TRUE));
}

static void
cmd_docs (KgeCall *call)
{
  gsize mark = kge_reply_mark (call);

  kge_reply_map_at (call, mark, describe (call, reply_docs, FALSE));
}

static void
cmd_count (KgeCall *call)
{
  kge_reply_integer (call, kge_registry_count_names (call->server->registry));
}

static gboolean
is_listed (const KgeCall *call, const KgeCommandSlot *slot)
{
  if (!is_offered (slot) || call->argc == 2)
    return is_offered (slot);
  if (kge_argument_is (call, 3, "pattern"))
    return kge_glob_match_any_case (call->argv[4], kge_slice_of (slot->full_name));
  return kge_argument_is (call, 3, "aclcat") && kge_slot_is_in_category (slot, call->argv[4]);
}

static void
cmd_list (KgeCall *call)
{
  guint total;
  KgeCommandSlot *slots = kge_registry_slots (call->server->registry, &total);
  gsize mark = kge_reply_mark (call), count = 0;

  if (call->argc != 2
      && (call->argc != 5 || !kge_argument_is (call, 2, "filterby")
          || kge_choice_index ("module aclcat pattern", call->argv[3]) < 0))
    {
      kge_reply_syntax_error (call);
      return;
    }
  for (guint i = 0; i < total; i++)
    if (is_listed (call, &slots[i]))
      {
        kge_reply_text (call, slots[i].full_name);
        count++;
      }
  kge_reply_array_at (call, mark, count);
}

static void
list_key (int index, KgeKeyUse use, void *user_data)
{
  KeyListing *listing = user_data;
  KgeCall *call = listing->call;

  if (use & KGE_USE_NOT_KEY)
    return;
  if (listing->with_flags)
    kge_reply_array (call, 2);
  kge_reply_bulk (call, call->argv[2 + index]);
  if (listing->with_flags)
    reply_bit_set (call, use, USE_NAMES, "");
  listing->count++;
}

static void
cmd_getkeys (KgeCall *call)
{
  KgeCommandSlot *slot = kge_registry_find (call->server->registry, call->argc - 2, call->argv + 2);
  const KgeCommand *command = slot != NULL ? slot->command : NULL;
  KeyListing listing = { call, !g_str_equal (call->command->name, "getkeys") };
  gsize mark = kge_reply_mark (call);

  if (command == NULL)
    kge_reply_error (call, "ERR Invalid command specified");
  else if (command->find_keys == NULL
           && (command->keys[0].first == 0 || command->keys[0].use & KGE_USE_NOT_KEY))
    kge_reply_error (call, "ERR The command has no key arguments");
  else if (!kge_command_takes (command, call->argc - 2))
    kge_reply_error (call, "ERR Invalid number of arguments specified for command");
  else if ((kge_command_find_keys (command, call->argc - 2, call->argv + 2, list_key, &listing)
            && listing.count > 0)
           || command->flags & KGE_CMD_NO_MANDATORY_KEYS)
    kge_reply_array_at (call, mark, listing.count);
  else
    {
      call->output->length = mark;
      kge_reply_error (call, "ERR Invalid arguments specified for command");
    }
}

static void
cmd_help (KgeCall *call)
{
  const KgeCommandSlot *container =
      kge_registry_find_original (call->server->registry, 1, call->argv);
  g_autofree char *title = g_ascii_strup (container->command->name, -1);
  g_autoptr (GString) line = g_string_new (NULL);

  kge_reply_array (call, 1 + container->subcommand_count * 2);
  g_string_printf (line, "%s <subcommand> [<argument> ...]. %s", title,
                   container->command->summary);
  kge_reply_status (call, line->str);
  for (guint i = 0; i < container->subcommand_count; i++)
    {
      const KgeCommand *command = container->subcommands[i].command;

      g_string_ascii_up (g_string_assign (line, command->name));
      g_string_append_printf (line, " %s", syntax_of (command));
      kge_reply_status (call, g_strchomp (line->str));
      g_string_printf (line, "    %s", command->summary);
      kge_reply_status (call, line->str);
    }
}

static void
add_help (GArray *list, const char *container, const KgeCommand *command, const char *group)
{
  KgeCommandHelp help = { container,        command->name, syntax_of (command),
                          command->summary, group,         command->keys[0].first };

  if (command->keys[0].use & KGE_USE_NOT_KEY)
    help.first_key = 0;
  g_array_append_val (list, help);
  for (const KgeCommand *row = command->subcommands; row != NULL && row->name != NULL; row++)
    add_help (list, command->name, row, group);
}

GArray *
kge_list_command_help (void)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (KgeCommandHelp));

  for (const KgeFamily *family = kge_families; family->group != NULL; family++)
    for (const KgeCommand *command = family->commands; command->name != NULL; command++)
      add_help (list, NULL, command, family->group);
  return list;
}

#define ABOUT KGE_CMD_ANY_TIME, KGE_ACL_CONNECTION

/* clang-format off */
const KgeCommand kge_help_subcommand =
  { "help", cmd_help, 2, KGE_CMD_ANY_TIME, .syntax = "", .summary = "Lists the subcommands." };

static const KgeCommand subcommands[] = {
  { "count", cmd_count, 2, ABOUT, .syntax = "", .summary = "Counts the commands." },
  { "docs", cmd_docs, -2, ABOUT,
    .syntax = "[command ...]", .summary = "Gives the help of some commands, or of all." },
  { "getkeys", cmd_getkeys, -3, ABOUT,
    .syntax = "command [argument ...]", .summary = "Picks the keys out of a command." },
  { "getkeysandflags", cmd_getkeys, -3, ABOUT, .syntax = "command [argument ...]",
    .summary = "Picks the keys out of a command, with what it does to each." },
  { "info", cmd_info, -2, ABOUT, .syntax = "[command ...]",
    .summary = "Gives the arity, flags and key positions of some commands, or of all." },
  { "list", cmd_list, -2, ABOUT, .syntax = "[FILTERBY MODULE name|ACLCAT category|PATTERN pattern]",
    .summary = "Lists the commands' names." },
  { 0 }
};

const KgeCommand kge_command_commands[] = {
  { "command", cmd_info, -1, ABOUT, .subcommands = subcommands,
    .syntax = "[subcommand [argument ...]]", .summary = "Describes the commands." },
  { 0 }
};
/* clang-format on */
