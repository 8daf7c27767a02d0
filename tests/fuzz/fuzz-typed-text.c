/* The input is a line that a user types or pastes: a URL, a command, or escaped text. */

#include "fuzz.h"
#include "kg-formatter.h"
#include "kg-label.h"
#include "kg-profile.h"
#include "kg-request.h"

static void
check_request (const char *text)
{
  g_autoptr (KgRequest) request = kg_request_parse (text, NULL);
  g_autofree char *line = request != NULL ? kg_request_to_line (request) : NULL;
  g_autoptr (KgRequest) again = line != NULL ? kg_request_parse (line, NULL) : NULL;

  for (guint i = 0; request != NULL && i < kg_request_get_length (request); i++)
    {
      gsize size, size_again;
      const char *argument = kg_request_get_argument (request, i, &size);
      const char *argument_again = kg_request_get_argument (again, i, &size_again);

      g_assert_cmpmem (argument, size, argument_again, size_again);
    }
}

static void
check_formatter_command (const char *text)
{
  g_auto (GStrv) arguments = kg_formatter_split_command (text, NULL);
  g_autofree char *command = kg_formatter_join_command ((const char *const *) arguments);
  g_auto (GStrv) again = kg_formatter_split_command (command, NULL);

  if (arguments != NULL)
    g_assert_cmpstrv (again, arguments);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_utf8_make_valid ((const char *) data, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (KgProfile) profile = kg_profile_new_from_url (text, &error);

  g_assert_true (profile != NULL || g_utf8_validate (error->message, -1, NULL));
  g_bytes_unref (kg_unescape (text, NULL));
  check_request (text);
  check_formatter_command (text);
  return 0;
}
