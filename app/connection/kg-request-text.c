/* Requests as lines of text. */

#include "kg-error-private.h"
#include "kg-request-private.h"
#include "kg-secrets.h"

#include <glib/gi18n.h>
#include <string.h>

#define DESCRIBED_ARGUMENTS 32
#define DESCRIBED_BYTES 128

static const char escape_letters[] = "nrtba";
static const char escaped_bytes[] = "\n\r\t\b\a";

/* Reads what follows a backslash between double quotes. */
static const char *
read_escape (const char *next, GString *word)
{
  const char *letter = strchr (escape_letters, *next);

  if (*next == 'x' && g_ascii_isxdigit (next[1]) && g_ascii_isxdigit (next[2]))
    {
      g_string_append_c (word,
                         g_ascii_xdigit_value (next[1]) * 16 + g_ascii_xdigit_value (next[2]));
      return next + 3;
    }
  g_string_append_c (word, letter != NULL ? escaped_bytes[letter - escape_letters] : *next);
  return next + 1;
}

/* Returns the place after the closing quote, or NULL if there is none. */
static const char *
read_quoted (const char *next, GString *word)
{
  char quote = *next++;

  while (*next != quote)
    {
      if (*next == '\0')
        return NULL;
      if (*next == '\\' && next[1] != '\0' && (quote == '"' || next[1] == '\''))
        next = read_escape (next + 1, word);
      else
        g_string_append_c (word, *next++);
    }
  return next + 1;
}

static const char *
read_word (const char *next, GString *word, GError **error)
{
  while (*next != '\0' && !g_ascii_isspace (*next) && *next != '"' && *next != '\'')
    g_string_append_c (word, *next++);
  if (*next != '"' && *next != '\'')
    return next;

  next = read_quoted (next, word);
  if (next == NULL)
    kg_fail (error, KG_STAGE_NONE, KG_ERROR_INVALID, _ ("A quote is not closed."));
  else if (*next != '\0' && !g_ascii_isspace (*next))
    kg_fail (error, KG_STAGE_NONE, KG_ERROR_INVALID, _ ("A space must follow a closing quote."));
  else
    return next;
  return NULL;
}

KgRequest *
kg_request_parse (const char *line, GError **error)
{
  g_autoptr (KgRequest) self = kg_request_new ("", NULL);
  g_autoptr (GString) word = g_string_new (NULL);

  while (*line != '\0')
    {
      if (g_ascii_isspace (*line))
        {
          line++;
          continue;
        }
      line = read_word (line, g_string_truncate (word, 0), error);
      if (line == NULL)
        return NULL;
      kg_request_add_data (self, word->str, word->len);
    }

  if (kg_request_get_length (self) > 0)
    return g_steal_pointer (&self);
  kg_fail (error, KG_STAGE_NONE, KG_ERROR_INVALID, _ ("There is no command."));
  return NULL;
}

static void
append_quoted (GString *line, const char *data, gsize size)
{
  g_string_append_c (line, '"');
  for (gsize i = 0; i < size; i++)
    {
      const char *special = memchr (escaped_bytes, data[i], sizeof escaped_bytes - 1);
      gunichar character = g_utf8_get_char_validated (data + i, size - i);

      if (special != NULL)
        g_string_append_printf (line, "\\%c", escape_letters[special - escaped_bytes]);
      else if (data[i] == '"' || data[i] == '\\')
        g_string_append_printf (line, "\\%c", data[i]);
      else if (g_unichar_validate (character) && g_unichar_isprint (character))
        {
          g_string_append_unichar (line, character);
          i += g_unichar_to_utf8 (character, NULL) - 1;
        }
      else
        g_string_append_printf (line, "\\x%02x", (guchar) data[i]);
    }
  g_string_append_c (line, '"');
}

static void
append_argument (GString *line, const KgRequest *self, guint index, gsize limit)
{
  gsize size;
  const char *data = kg_request_get_argument (self, index, &size);
  gsize shown = MIN (size, limit);
  gboolean is_plain = size > 0;

  if (index > 0)
    g_string_append_c (line, ' ');
  for (gsize i = 0; i < shown; i++)
    is_plain = is_plain && g_ascii_isgraph (data[i]) && strchr ("\"'\\", data[i]) == NULL;

  if (is_plain)
    g_string_append_len (line, data, shown);
  else
    append_quoted (line, data, shown);
  if (shown < size)
    g_string_append (line, "…");
}

char *
kg_request_describe_for (const KgRequest *self, KgProfile *profile)
{
  GString *line = g_string_new (NULL);
  guint secrets = kg_request_find_secrets (self, profile);
  guint shown = MIN (secrets, DESCRIBED_ARGUMENTS);

  for (guint i = 0; i < shown; i++)
    append_argument (line, self, i, DESCRIBED_BYTES);
  if (shown < kg_request_get_length (self))
    g_string_append_printf (line, "%s%s", shown > 0 ? " " : "",
                            shown == secrets ? KG_REDACTED : "…");
  return g_string_free (line, FALSE);
}

char *
kg_request_describe (const KgRequest *self)
{
  return kg_request_describe_for (self, NULL);
}

char *
kg_request_to_line (const KgRequest *self)
{
  GString *line = g_string_new (NULL);

  for (guint i = 0; i < kg_request_get_length (self); i++)
    append_argument (line, self, i, G_MAXSIZE);
  return g_string_free (line, FALSE);
}
