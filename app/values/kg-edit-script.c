/* A step as one script. WATCH guards a whole key, so it never gets through on a key that others
 * write without pause; the script compares only what the step has read. It also serves users and
 * proxies that have no transactions. */

#include "kg-edit-private.h"

/* ARGV: whether to keep the TTL; the number of reads; each read and its digest; each write. A
 * command is its number of words, then the words. The third column of XPENDING is an age, which is
 * never the same twice. As in a transaction, no write runs unless all are allowed. */
static const char script[] =
    "local at = 3\n"
    "local function call()\n"
    "  local first = at + 1\n"
    "  at = first + ARGV[at]\n"
    "  local reply = redis.pcall(unpack(ARGV, first, at - 1))\n"
    "  if ARGV[first] == 'XPENDING' and reply[1] then reply = reply[1][2] end\n"
    "  return reply\n"
    "end\n"
    "local function flatten(reply, parts)\n"
    "  if type(reply) == 'table' and not reply.ok then\n"
    "    for _, item in ipairs(reply) do flatten(item, parts) end\n"
    "  elseif reply then\n"
    "    local text = type(reply) == 'table' and reply.ok\n"
    "      or type(reply) == 'number' and string.format('%.0f', reply) or reply\n"
    "    parts[#parts + 1] = #text .. ':' .. text\n"
    "  end\n"
    "  return parts\n"
    "end\n"
    "for _ = 1, tonumber(ARGV[2]) do\n"
    "  if redis.sha1hex(table.concat(flatten(call(), {}))) ~= ARGV[at] then return false end\n"
    "  at = at + 1\n"
    "end\n"
    "local ttl, results, next = redis.call('PTTL', KEYS[1]), {}, at\n"
    "while redis.acl_check_cmd and next <= #ARGV do\n"
    "  local first = next + 1\n"
    "  next = first + ARGV[next]\n"
    "  if not redis.acl_check_cmd(unpack(ARGV, first, next - 1)) then\n"
    "    return {{err = 'NOPERM this user may not run ' .. ARGV[first]}}\n"
    "  end\n"
    "end\n"
    "while at <= #ARGV do\n"
    "  local reply = call()\n"
    "  results[#results + 1] = reply\n"
    "  if type(reply) == 'table' and reply.err then break end\n"
    "end\n"
    "if ARGV[1] == '1' and ttl >= 0 and redis.call('PTTL', KEYS[1]) == -1 then\n"
    "  redis.call('PEXPIRE', KEYS[1], string.format('%.0f', ttl))\n"
    "end\n"
    "return results\n";

static void
flatten (const KgReply *reply, GChecksum *checksum)
{
  KgReplyKind kind = kg_reply_get_kind (reply);
  char number[24], length[24];
  gsize size;
  const char *data = kg_reply_get_data (reply, &size);

  for (gsize i = 0; i < kg_reply_get_length (reply); i++)
    flatten (kg_reply_get_element (reply, i), checksum);

  if (kind == KG_REPLY_INTEGER)
    {
      size = g_snprintf (number, sizeof number, "%" G_GINT64_FORMAT,
                         kg_reply_get_exact_integer (reply));
      data = number;
    }
  else if (kind != KG_REPLY_STRING && kind != KG_REPLY_STATUS)
    return;

  g_snprintf (length, sizeof length, "%" G_GSIZE_FORMAT ":", size);
  g_checksum_update (checksum, (const guchar *) length, -1);
  g_checksum_update (checksum, (const guchar *) data, size);
}

static void
add_command (KgRequest *request, KgRequest *command)
{
  kg_request_add_integer (request, kg_request_get_length (command));
  for (guint i = 0; i < kg_request_get_length (command); i++)
    {
      gsize size;
      const char *data = kg_request_get_argument (command, i, &size);

      kg_request_add_data (request, data, size);
    }
}

KgRequest *
kg_step_new_script (KgStep *step,
                    GPtrArray *reads,
                    guint n_reads,
                    const KgReply *replies,
                    GPtrArray *writes)
{
  KgRequest *request = kg_request_new_words ("EVAL", script, NULL);

  kg_step_add_keys (step, request, TRUE);
  kg_request_add_integer (request, step->ttl_mode == KG_STEP_KEEP_TTL);
  kg_request_add_integer (request, n_reads);

  for (guint i = 0; i < n_reads; i++)
    {
      g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA1);
      const KgReply *reply = kg_reply_get_element (replies, i);

      if (kg_request_has_word (reads->pdata[i], 0, "XPENDING"))
        reply = kg_reply_get_element (kg_reply_get_element (reply, 0), 1);
      flatten (reply, checksum);
      add_command (request, reads->pdata[i]);
      kg_request_add_text (request, g_checksum_get_string (checksum));
    }

  for (guint i = 0; i < writes->len; i++)
    add_command (request, writes->pdata[i]);
  return request;
}
