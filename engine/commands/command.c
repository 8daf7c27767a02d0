#include "commands/command.h"

#include "base/number.h"

static gboolean
find_range_end (const KgeKeyRange *range, int argc, const KgeSlice *argv, int *last)
{
  gint64 count;

  if (!range->counted)
    *last = range->last < 0 ? argc + range->last : range->last;
  else if (range->first <= argc && kge_parse_integer (argv[range->first - 1], &count) && count >= 0
           && count <= argc)
    *last = range->first + count - 1;
  else
    return FALSE;
  return *last < argc;
}

gboolean
kge_command_find_keys (const KgeCommand *command,
                       int argc,
                       const KgeSlice *argv,
                       KgeKeyFunc found,
                       void *user_data)
{
  if (command->find_keys != NULL)
    return command->find_keys (argc, argv, found, user_data);
  for (gsize i = 0; i < G_N_ELEMENTS (command->keys) && command->keys[i].first > 0; i++)
    {
      const KgeKeyRange *range = &command->keys[i];
      int last;

      if (!find_range_end (range, argc, argv, &last))
        return FALSE;
      for (int index = range->first; index <= last; index += range->step)
        found (index, range->use, user_data);
    }
  return TRUE;
}

guint
kge_command_categories (const KgeCommand *command)
{
  guint flags = command->flags;
  guint categories = command->acl | (flags & KGE_CMD_FAST ? KGE_ACL_FAST : KGE_ACL_SLOW);

  if (flags & KGE_CMD_WRITE)
    categories |= KGE_ACL_WRITE;
  if (flags & KGE_CMD_READONLY && !(categories & KGE_ACL_SCRIPTING))
    categories |= KGE_ACL_READ;
  if (flags & KGE_CMD_ADMIN)
    categories |= KGE_ACL_ADMIN | KGE_ACL_DANGEROUS;
  if (flags & KGE_CMD_PUBSUB)
    categories |= KGE_ACL_PUBSUB;
  if (flags & KGE_CMD_BLOCKING)
    categories |= KGE_ACL_BLOCKING;
  return categories;
}
