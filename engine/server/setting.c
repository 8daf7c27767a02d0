/* The kinds of value that directives take. */

#include "base/number.h"
#include "server/directives.h"

#include <stdlib.h>

#define MOST_ADDRESSES 16

/* In the order of KgeEventClass's bits. */
#define EVENT_LETTERS "KEg$lshzxetdmn"
#define ALL_EVENTS 0xFFC

G_GNUC_PRINTF (2, 3)
static char *
refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (KGE_ERROR, KGE_ERROR_CONFIG, format, arguments));
  va_end (arguments);
  return NULL;
}

static void
store_number (KgeConfig *config, const KgeDirective *directive, gint64 number)
{
  if (directive->field != 0)
    G_STRUCT_MEMBER (gint64, config, directive->field) = number;
}

/* The field points at the canonical text itself, which the config keeps. */
static char *
store_text (KgeConfig *config, const KgeDirective *directive, char *text)
{
  if (directive->field != 0)
    G_STRUCT_MEMBER (char *, config, directive->field) = text;
  return text;
}

static GStrv
split_words (const char *value)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) parts = g_strsplit_set (value, " \t", 0);

  for (char **part = parts; *part != NULL; part++)
    if (**part != '\0')
      g_strv_builder_add (words, *part);
  return g_strv_builder_end (words);
}

KGE_DECLARE_PARSER (kge_setting_switch)
{
  int index = kge_choice_index ("no yes", kge_slice_of (value));

  if (index < 0)
    return refuse (error, "argument must be 'yes' or 'no'");
  store_number (config, directive, index);
  return g_ascii_strdown (value, -1);
}

KGE_DECLARE_PARSER (kge_setting_choice)
{
  int index = kge_choice_index (directive->choices, kge_slice_of (value));
  g_autoptr (GString) list = g_string_new (directive->choices);

  g_string_replace (list, " ", ", ", 0);
  if (index < 0)
    return refuse (error, "argument(s) must be one of the following: %s", list->str);
  store_number (config, directive, index);
  return g_ascii_strdown (value, -1);
}

static char *
store_in_range (KgeConfig *config, const KgeDirective *directive, gint64 number, GError **error)
{
  if (number < directive->least || number > directive->most)
    return refuse (
        error, "argument must be between %" G_GINT64_FORMAT " and %" G_GINT64_FORMAT " inclusive",
        directive->least, directive->most);
  store_number (config, directive, number);
  return g_strdup_printf ("%" G_GINT64_FORMAT, number);
}

KGE_DECLARE_PARSER (kge_setting_integer)
{
  gint64 number;

  if (!kge_parse_integer (kge_slice_of (value), &number))
    return refuse (error, "argument couldn't be parsed into an integer");
  return store_in_range (config, directive, number, error);
}

static gboolean
parse_size (const char *text, gint64 *size)
{
  static const gint64 factors[] = { 1, 1000, 1 << 10, 1000000, 1 << 20, 1000000000, 1 << 30 };
  gsize digits = strspn (text, "0123456789");
  int unit = text[digits] == '\0'
                 ? 0
                 : kge_choice_index ("b k kb m mb g gb", kge_slice_of (text + digits));
  guint64 count;

  return unit >= 0 && kge_parse_unsigned (KGE_SLICE (text, digits), &count)
         && !__builtin_mul_overflow (count, factors[unit], size);
}

KGE_DECLARE_PARSER (kge_setting_size)
{
  gint64 size;

  if (!parse_size (value, &size))
    return refuse (error, "argument must be a memory value");
  return store_in_range (config, directive, size, error);
}

KGE_DECLARE_PARSER (kge_setting_share)
{
  guint64 percent;

  if (!g_str_has_suffix (value, "%"))
    return kge_setting_size (config, directive, value, error);
  if (!kge_parse_unsigned (KGE_SLICE (value, strlen (value) - 1), &percent) || percent > 100)
    return refuse (error, "percentage argument must be less or equal to 100");
  return g_strdup (value);
}

KGE_DECLARE_PARSER (kge_setting_text) { return store_text (config, directive, g_strdup (value)); }

KGE_DECLARE_PARSER (kge_setting_file_name)
{
  if (strpbrk (value, "/\\") != NULL || strspn (value, ".") == strlen (value))
    return refuse (error, "%s can't be a path, just a filename", directive->name);
  return store_text (config, directive, g_strdup (value));
}

KGE_DECLARE_PARSER (kge_setting_folder)
{
  g_autofree char *path = g_canonicalize_filename (value, NULL);

  if (!g_file_test (path, G_FILE_TEST_IS_DIR))
    return refuse (error, "there is no folder %s", path);
  return store_text (config, directive, g_steal_pointer (&path));
}

KGE_DECLARE_PARSER (kge_setting_port)
{
  if (!kge_slice_is (kge_slice_of (value), "auto"))
    return kge_setting_integer (config, directive, value, error);
  store_number (config, directive, KGE_PORT_AUTO);
  return g_strdup ("auto");
}

KGE_DECLARE_PARSER (kge_setting_mode)
{
  guint64 mode;

  if (!g_ascii_string_to_unsigned (value, 8, 0, 0777, &mode, NULL))
    return refuse (error, "argument must be an octal number up to 777");
  store_number (config, directive, mode);
  return g_strdup_printf ("%o", (guint) mode);
}

KGE_DECLARE_PARSER (kge_setting_addresses)
{
  g_auto (GStrv) words = split_words (value);

  if (g_strv_length (words) > MOST_ADDRESSES)
    return refuse (error, "Too many bind addresses specified.");
  return store_text (config, directive, g_strjoinv (" ", words));
}

KGE_DECLARE_PARSER (kge_setting_primary)
{
  g_auto (GStrv) words = split_words (value);
  g_autofree char *text = g_strjoinv (" ", words);

  if (text[0] == '\0' || kge_slice_is (kge_slice_of (text), "no one"))
    return store_text (config, directive, g_strdup (""));
  if (g_strv_length (words) != 2
      || !g_ascii_string_to_unsigned (words[1], 10, 0, 65535, NULL, NULL))
    return refuse (error, "the arguments must be a host and a port");
  return store_text (config, directive, g_steal_pointer (&text));
}

KGE_DECLARE_PARSER (kge_setting_save_rules)
{
  g_autoptr (GArray) rules = g_array_new (FALSE, FALSE, sizeof (KgeSaveRule));
  g_auto (GStrv) words = split_words (value);

  for (char **word = words; *word != NULL; word += 2)
    {
      KgeSaveRule rule;

      if (word[1] == NULL
          || !g_ascii_string_to_signed (word[0], 10, 1, G_MAXINT, &rule.seconds, NULL)
          || !g_ascii_string_to_signed (word[1], 10, 0, G_MAXINT64, &rule.changes, NULL))
        return refuse (error, "Invalid save parameters");
      g_array_append_val (rules, rule);
    }
  g_clear_pointer (&config->save_rules, g_array_unref);
  config->save_rules = g_steal_pointer (&rules);
  return g_strjoinv (" ", words);
}

/* Classes that the value does not name keep their limits. */
KGE_DECLARE_PARSER (kge_setting_output_limits)
{
  static const char *const names[] = { "normal", "slave", "pubsub" };
  g_auto (GStrv) words = split_words (value);
  KgeOutputLimit limits[KGE_CLASSES];
  GString *text;

  if (g_strv_length (words) % 4 != 0)
    return refuse (error, "Wrong number of arguments in buffer limit configuration.");
  memcpy (limits, config->output_limits, sizeof limits);
  for (char **word = words; *word != NULL; word += 4)
    {
      int index = kge_choice_index ("normal slave pubsub replica", kge_slice_of (word[0]));
      KgeOutputLimit *limit = &limits[index == KGE_CLASSES ? KGE_CLASS_REPLICA : MAX (index, 0)];

      if (index < 0)
        return refuse (error, "Invalid client class specified in buffer limit configuration.");
      if (!parse_size (word[1], &limit->hard) || !parse_size (word[2], &limit->soft)
          || !g_ascii_string_to_signed (word[3], 10, 0, G_MAXINT, &limit->soft_seconds, NULL))
        return refuse (
            error, "Error in hard, soft or soft_seconds setting in buffer limit configuration.");
    }
  memcpy (config->output_limits, limits, sizeof limits);
  text = g_string_new (NULL);
  for (int i = 0; i < KGE_CLASSES; i++)
    g_string_append_printf (
        text, "%s%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, i > 0 ? " " : "",
        names[i], limits[i].hard, limits[i].soft, limits[i].soft_seconds);
  return g_string_free (text, FALSE);
}

static guint
events_of (char letter)
{
  return letter == 'A' ? ALL_EVENTS : 1u << strcspn (EVENT_LETTERS, (char[]){ letter, '\0' });
}

KGE_DECLARE_PARSER (kge_setting_events)
{
  GString *text;
  guint events = 0;

  if (value[strspn (value, "A" EVENT_LETTERS)] != '\0')
    return refuse (error, "Invalid event class character. Use 'Ag$lshzxeKEtmdn'.");
  for (const char *letter = value; *letter != '\0'; letter++)
    events |= events_of (*letter);
  store_number (config, directive, events);

  /* Spring Session reads the text back and looks for letters in it. */
  text = g_string_new ((events & ALL_EVENTS) == ALL_EVENTS ? "A" : "");
  events &= text->len > 0 ? ~ALL_EVENTS : ~0;
  for (const char *letter = "g$lshzxetdnKEm"; *letter != '\0'; letter++)
    if (events & events_of (*letter))
      g_string_append_c (text, *letter);
  return g_string_free (text, FALSE);
}

KGE_DECLARE_PARSER (kge_setting_percentiles)
{
  g_auto (GStrv) words = split_words (value);
  double number;

  for (char **word = words; *word != NULL; word++)
    {
      KgeSlice canonical;

      if (!kge_parse_double (kge_slice_of (*word), &number) || number < 0 || number > 100)
        return refuse (error, "each argument must be a number from 0 to 100");
      canonical = KGE_DOUBLE_TEXT (number);
      g_free (*word);
      *word = g_strndup (canonical.data, canonical.length);
    }
  return store_text (config, directive, g_strjoinv (" ", words));
}

/* Ignoring such a directive would send in the clear what its author meant to have encrypted. */
KGE_DECLARE_PARSER (kge_setting_without_tls)
{
  if (!kge_slice_is (kge_slice_of (value), directive->initial))
    return refuse (error, "this server has no TLS, and will not serve in the clear what was meant "
                          "to be encrypted");
  return g_strdup (directive->initial);
}
