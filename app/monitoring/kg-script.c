#include "kg-script.h"

#include "kg-completion.h"
#include "kg-secrets.h"

#include <glib/gi18n.h>

/* Returns the first of @ends outside quotes, or the final NUL. @quote is left as the open quote. */
static const char *
find_unquoted (const char *text, const char *ends, char *quote)
{
  for (*quote = '\0'; *text != '\0' && (*quote != '\0' || strchr (ends, *text) == NULL); text++)
    {
      if (*quote == '\0')
        *quote = *text == '"' || *text == '\'' ? *text : '\0';
      else if (*text == *quote)
        *quote = '\0';
      else if (*text == '\\' && text[1] != '\0' && (*quote == '"' || text[1] == '\''))
        text++;
    }
  return text;
}

static const char *
find_command_end (const char *text, char *quote)
{
  *quote = '\0';
  if (text[strspn (text, " \t")] == '#')
    return text + strcspn (text, "\n");
  return find_unquoted (text, "\n", quote);
}

const char *
kg_script_find_last_word (const char *line)
{
  const char *end;
  char quote;

  while (*(end = find_unquoted (line, " \t", &quote)) != '\0')
    line = end + 1;
  return line;
}

gboolean
kg_script_is_unfinished (const char *text)
{
  char quote;

  while (*(text = find_command_end (text, &quote)) != '\0')
    text++;
  return quote != '\0';
}

GPtrArray *
kg_script_parse (const char *text, GError **error)
{
  g_autoptr (GPtrArray) requests = kg_pipeline_new ();
  const char *start = text + (g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0);
  guint line_number = 1;

  while (*start != '\0')
    {
      char quote;
      const char *end = find_command_end (start, &quote);
      g_autofree char *line = g_strstrip (g_strndup (start, end - start));

      if (*line != '\0' && *line != '#')
        {
          KgRequest *request = kg_request_parse (line, error);

          if (request == NULL)
            {
              if (line_number > 1 || *end != '\0')
                g_prefix_error (error, _ ("Nothing was run. Line %u: "), line_number);
              return NULL;
            }
          g_ptr_array_add (requests, request);
        }
      for (end += *end != '\0'; start < end; start++)
        line_number += *start == '\n';
    }
  return g_steal_pointer (&requests);
}

/* A module's commands have a dot. */
static gboolean
is_command (const KgRequest *request, KgSession *session)
{
  gsize size;
  const char *data = kg_request_get_argument (request, 0, &size);
  g_autofree char *name = g_strndup (data, size);

  return kg_completion_knows (request) || kg_session_lists (session, name)
         || (strchr (name, '.') != NULL && kg_session_can (session, name));
}

gboolean
kg_script_mark_secrets (GPtrArray *requests, KgSession *session)
{
  gboolean has_secret = FALSE;

  for (guint i = 0; i < requests->len; i++)
    {
      KgRequest *request = requests->pdata[i];
      guint first = kg_request_find_secrets (request, kg_session_get_profile (session));

      kg_request_mark_secrets (request, is_command (request, session) ? first : MIN (first, 1));
      has_secret |= kg_request_has_secret (request);
    }
  return has_secret;
}

static KgRequest *
parse_words (const char *text, const char *label, GError **error)
{
  KgRequest *words = text[strspn (text, " \t")] != '\0' ? kg_request_parse (text, error)
                                                        : kg_request_new ("", NULL);

  if (words == NULL)
    g_prefix_error (error, "%s: ", label);
  return words;
}

static void
add_words (KgRequest *request, const KgRequest *words)
{
  for (guint i = 0; i < kg_request_get_length (words); i++)
    {
      gsize size;
      const char *word = kg_request_get_argument (words, i, &size);

      kg_request_add_data (request, word, size);
    }
}

KgRequest *
kg_script_new_eval (const char *lua, const char *keys, const char *arguments, GError **error)
{
  g_autoptr (KgRequest) key_words = parse_words (keys, _ ("Keys"), error);
  g_autoptr (KgRequest) argument_words = NULL;
  KgRequest *request;

  if (key_words == NULL
      || (argument_words = parse_words (arguments, _ ("Arguments"), error)) == NULL)
    return NULL;
  request = kg_request_new_words ("EVAL", lua, NULL);
  kg_request_add_integer (request, kg_request_get_length (key_words));
  add_words (request, key_words);
  add_words (request, argument_words);
  return request;
}

static gboolean
is_one_of (const KgRequest *request, const char *const *names)
{
  for (; *names != NULL; names++)
    if (kg_request_has_word (request, 0, *names))
      return TRUE;
  return FALSE;
}

KgRisk
kg_script_get_risk (const KgRequest *request)
{
  static const char *const sweeping[] = { "FLUSHALL",  "FLUSHDB", "SHUTDOWN", "SWAPDB",
                                          "REPLICAOF", "SLAVEOF", NULL };

  if (is_one_of (request, sweeping)
      || (kg_request_has_word (request, 0, "KEYGLASS")
          && (kg_request_has_word (request, 1, "FASTFORWARD")
              || (kg_request_has_word (request, 1, "CHECKPOINT")
                  && kg_request_has_word (request, 2, "RESTORE")))))
    return KG_RISK_SWEEPING;
  if (kg_request_has_word (request, 0, "KEYS"))
    return KG_RISK_SLOW;
  return kg_request_is_read_only (request) ? KG_RISK_NONE : KG_RISK_WRITE;
}

gboolean
kg_script_starts_stream (const KgRequest *request)
{
  return is_one_of (request,
                    (const char *[]){ "SUBSCRIBE", "PSUBSCRIBE", "SSUBSCRIBE", "MONITOR", NULL });
}
