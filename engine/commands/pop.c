#include "commands/pop.h"

#include "server/blocking.h"

gboolean
kge_argument_end (KgeCall *call, int index, KgeType type, gboolean *tail)
{
  *tail = kge_argument_is (call, index, type == KGE_TYPE_LIST ? "right" : "max");
  return *tail || kge_argument_is (call, index, type == KGE_TYPE_LIST ? "left" : "min")
         || kge_reply_syntax_error (call);
}

gboolean
kge_pop_parse (KgePop *pop, KgeCall *call, int index, KgeType type)
{
  gint64 key_count;

  if (!kge_argument_range (call, index, 1, G_MAXINT64, "ERR numkeys should be greater than 0",
                           &key_count))
    return FALSE;
  if (key_count >= call->argc - index - 1)
    return kge_reply_syntax_error (call);
  *pop = (KgePop){ index + 1, key_count, .count = 1 };

  index += pop->key_count + 1;
  if (!kge_argument_end (call, index++, type, &pop->from_tail))
    return FALSE;
  if (index + 1 < call->argc && kge_argument_is (call, index, "count"))
    {
      if (!kge_argument_range (call, index + 1, 1, G_MAXINT64, "ERR count should be greater than 0",
                               &pop->count))
        return FALSE;
      index += 2;
    }
  return index == call->argc || kge_reply_syntax_error (call);
}

gboolean
kge_pop_open (const KgePop *pop, KgeCall *call, int timeout_index, KgeType type, KgeKey *key)
{
  KgeWait wait = { call->argv + pop->first_key, pop->key_count, type };

  if (timeout_index > 0
      && !kge_argument_timeout (call, timeout_index, KGE_TIME_SECONDS, &wait.deadline))
    return FALSE;
  for (int i = 0; i < wait.key_count; i++)
    {
      if (!kge_key_open_write (key, call, wait.keys[i], type))
        return FALSE;
      if (key->entry != NULL)
        return TRUE;
    }
  if (timeout_index == 0 || !kge_call_block (call, &wait))
    kge_reply_null_array (call);
  return FALSE;
}
