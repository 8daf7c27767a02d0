#include "test-codecs.h"

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("TZ", "UTC", TRUE);
  test_add_labels ();
  test_add_formats ();
  test_add_editing ();
  test_add_encodings ();
  test_add_finding ();
  test_add_text_page ();
  test_add_limits ();
  test_add_formatters ();
  test_add_properties ();
  return g_test_run ();
}
