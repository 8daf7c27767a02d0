#include "kg-script.h"

#include <glib/gi18n.h>

/* Returns the newline or NUL that ends the command at @text. @quote is left as the open quote. */
static const char *
find_command_end (const char *text, char *quote)
{
  *quote = '\0';
  if (text[strspn (text, " \t")] == '#')
    return text + strcspn (text, "\n");
  for (; *text != '\0' && (*text != '\n' || *quote != '\0'); text++)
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
                g_prefix_error (error, _("Nothing was run. Line %u: "), line_number);
              return NULL;
            }
          g_ptr_array_add (requests, request);
        }
      for (end += *end != '\0'; start < end; start++)
        line_number += *start == '\n';
    }
  return g_steal_pointer (&requests);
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

  if (is_one_of (request, sweeping))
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
