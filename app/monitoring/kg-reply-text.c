#include "kg-reply-text.h"

#include "kg-escape.h"

#include <glib/gi18n.h>

typedef struct
{
  GString *text;
  guint n_lines;
  gboolean cut;
} Printer;

static gboolean
is_full (Printer *printer)
{
  printer->cut =
      printer->n_lines >= KG_REPLY_TEXT_MAX_LINES || printer->text->len >= KG_REPLY_TEXT_MAX_SIZE;
  return printer->cut;
}

static void
append_escaped (GString *text, const char *data, gsize size, gboolean quoted)
{
  gsize done = 0;

  g_string_append (text, quoted ? "\"" : "");
  while (done < MIN (size, KG_REPLY_TEXT_MAX_STRING))
    {
      gsize length = kg_escape_visible_length (data + done, size - done);

      if (quoted && (data[done] == '"' || data[done] == '\\'))
        g_string_append_c (text, '\\');
      if (length > 0)
        g_string_append_len (text, data + done, length);
      else if (strchr ("\n\r\t", data[done]) == NULL || data[done] == '\0')
        g_string_append_printf (text, "\\x%02x", (guint8) data[done]);
      else
        kg_escape_append_byte (text, data[done]);
      done += MAX (length, 1);
    }
  g_string_append (text, quoted ? "\"" : "");
  if (done < size)
    {
      g_autofree char *rest = g_format_size (size - done);

      g_string_append_printf (text, _ (" … %s more"), rest);
    }
}

char *
kg_argument_to_text (const char *data, gsize size)
{
  GString *text = g_string_new (NULL);

  append_escaped (text, data, size, TRUE);
  if (size > 0 && text->len == size + 2 && strpbrk (text->str, " '") == NULL)
    g_string_truncate (g_string_erase (text, 0, 1), size);
  return g_string_free (text, FALSE);
}

char *
kg_command_to_text (const KgRequest *request)
{
  GString *text;
  guint i;

  if (kg_request_has_secret (request))
    return kg_request_describe (request);
  text = g_string_new (NULL);
  for (i = 0; i < kg_request_get_length (request) && text->len < KG_REPLY_TEXT_MAX_STRING; i++)
    {
      gsize size;
      const char *data = kg_request_get_argument (request, i, &size);
      g_autofree char *argument = kg_argument_to_text (data, size);

      g_string_append (text, i > 0 ? " " : "");
      g_string_append (text, argument);
    }
  g_string_append (text, i < kg_request_get_length (request) ? " …" : "");
  return g_string_free (text, FALSE);
}

static void print_reply (Printer *printer, const KgReply *reply, int indent);

static void
print_array (Printer *printer, const KgReply *array, int indent)
{
  gsize length = kg_reply_get_length (array);
  int width = 1;

  if (length == 0)
    g_string_append (printer->text, "(empty array)");
  for (gsize rest = length; rest >= 10; rest /= 10)
    width++;
  for (gsize i = 0; i < length; i++)
    {
      if (i > 0)
        {
          printer->n_lines++;
          if (is_full (printer))
            return;
          g_string_append_printf (printer->text, "\n%*s", indent, "");
        }
      g_string_append_printf (printer->text, "%*" G_GSIZE_FORMAT ") ", width, i + 1);
      print_reply (printer, kg_reply_get_element (array, i), indent + width + 2);
    }
}

static void
print_reply (Printer *printer, const KgReply *reply, int indent)
{
  KgReplyKind kind = kg_reply_get_kind (reply);
  gsize size;
  const char *data = kg_reply_get_data (reply, &size);

  if (kind == KG_REPLY_ARRAY)
    print_array (printer, reply, indent);
  else if (kind == KG_REPLY_NIL)
    g_string_append (printer->text, "(nil)");
  else if (kind == KG_REPLY_INTEGER)
    g_string_append_printf (printer->text, "(integer) %" G_GINT64_FORMAT,
                            kg_reply_get_exact_integer (reply));
  else
    {
      g_string_append (printer->text, kind == KG_REPLY_ERROR ? "(error) " : "");
      append_escaped (printer->text, data, size, kind == KG_REPLY_STRING);
    }
}

static void
print_report (Printer *printer, const KgReply *reply)
{
  gsize size;
  const char *line = kg_reply_get_data (reply, &size);
  const char *end = line + size;

  while (line < end && !is_full (printer))
    {
      const char *newline = memchr (line, '\n', end - line);
      gsize length = (newline != NULL ? newline : end) - line;

      g_string_append (printer->text, printer->n_lines++ > 0 ? "\n" : "");
      append_escaped (printer->text, line, length - (length > 0 && line[length - 1] == '\r'),
                      FALSE);
      line += length + 1;
    }
}

static gboolean
asks_for_report (const KgRequest *request)
{
  static const char *const reports[][2] = {
    { "INFO" },
    { "LOLWUT" },
    { "CLIENT", "LIST" },
    { "CLIENT", "INFO" },
    { "CLUSTER", "INFO" },
    { "CLUSTER", "NODES" },
    { "LATENCY", "DOCTOR" },
    { "LATENCY", "GRAPH" },
    { "MEMORY", "DOCTOR" },
    { "MEMORY", "MALLOC-STATS" },
  };

  for (gsize i = 0; request != NULL && i < G_N_ELEMENTS (reports); i++)
    if (kg_request_has_word (request, 0, reports[i][0])
        && (reports[i][1] == NULL || kg_request_has_word (request, 1, reports[i][1])))
      return TRUE;
  return FALSE;
}

char *
kg_reply_to_text (const KgReply *reply, const KgRequest *request)
{
  Printer printer = { g_string_new (NULL) };

  if (kg_reply_get_kind (reply) == KG_REPLY_STRING && asks_for_report (request))
    print_report (&printer, reply);
  else
    print_reply (&printer, reply, 0);
  if (printer.cut)
    g_string_append_printf (printer.text, "\n%s", _ ("… the rest of this reply is not shown"));
  return g_string_free (printer.text, FALSE);
}
