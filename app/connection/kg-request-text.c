/* Requests as lines of text, and the secrets that must never get into one. */

#include "kg-error-private.h"
#include "kg-request-private.h"

#include <glib/gi18n.h>
#include <string.h>

#define DESCRIBED_ARGUMENTS 32
#define DESCRIBED_BYTES 128
#define REDACTED "(redacted)"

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

static gboolean
is_secret_setting (const KgRequest *self, guint index)
{
  static const char *const settings[] = {
    "requirepass", "masterauth",    "primaryauth", "tls-key-file-pass", "tls-client-key-file-pass",
    "auth-pass",   "sentinel-pass",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (kg_request_has_word (self, index, settings[i]))
      return TRUE;
  return FALSE;
}

/* The index from which all arguments count as secret; the length if none does. Taking the whole
 * rest also covers a command that was typed with a slip. */
static guint
find_secrets (const KgRequest *self)
{
  guint length = kg_request_get_length (self);
  gboolean may_hold_login;
  gboolean may_hold_settings;

  if (kg_request_has_word (self, 0, "AUTH"))
    return MIN (1, length);
  if (kg_request_has_word (self, 1, "SETUSER"))
    return MIN (3, length);

  /* CONFIG is often renamed, so it is known by its subcommand. */
  may_hold_settings = kg_request_has_word (self, 1, "SET") || kg_request_has_word (self, 2, "SET");
  may_hold_login =
      kg_request_has_word (self, 0, "HELLO") || kg_request_has_word (self, 0, "MIGRATE");
  for (guint i = 1; (may_hold_login || may_hold_settings) && i < length; i++)
    if (may_hold_login
            ? kg_request_has_word (self, i, "AUTH") || kg_request_has_word (self, i, "AUTH2")
            : is_secret_setting (self, i))
      return i + 1;
  return length;
}

gboolean
kg_request_has_secret (const KgRequest *self)
{
  return find_secrets (self) < kg_request_get_length (self);
}

char *
kg_request_redact (const KgRequest *self, const char *message)
{
  GString *text = g_string_new (message);
  const char *echo = strstr (message, ", with args");

  /* An unknown command is echoed cut short, so its arguments would not be found whole. */
  if (echo != NULL)
    g_string_truncate (text, echo - message);

  for (guint i = find_secrets (self); i < kg_request_get_length (self); i++)
    {
      gsize size;
      const char *data = kg_request_get_argument (self, i, &size);
      g_autofree char *quoted = g_strdup_printf ("'%.*s'", (int) MIN (size, G_MAXINT), data);

      /* ACL rules other than passwords are worth seeing in a syntax error. */
      if (!kg_request_has_word (self, 1, "SETUSER") || (size > 0 && strchr ("><#!", data[0])))
        g_string_replace (text, quoted, REDACTED, 0);
    }
  return g_string_free (text, FALSE);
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
kg_request_describe (const KgRequest *self)
{
  GString *line = g_string_new (NULL);
  guint secrets = find_secrets (self);
  guint shown = MIN (secrets, DESCRIBED_ARGUMENTS);

  for (guint i = 0; i < shown; i++)
    append_argument (line, self, i, DESCRIBED_BYTES);
  if (shown < kg_request_get_length (self))
    g_string_append (line, shown == secrets ? " " REDACTED : " …");
  return g_string_free (line, FALSE);
}

char *
kg_request_to_line (const KgRequest *self)
{
  GString *line = g_string_new (NULL);

  for (guint i = 0; i < kg_request_get_length (self); i++)
    append_argument (line, self, i, G_MAXSIZE);
  return g_string_free (line, FALSE);
}
