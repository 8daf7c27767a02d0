/* The first line names a codec, or is empty for detection. The rest is the value. */

#include "../app/codecs/test-laws.h"
#include "../app/codecs/test-samples.h"
#include "fuzz.h"

#include <string.h>

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const uint8_t *newline = memchr (data, '\n', size);
  g_autofree char *id = newline != NULL ? g_strndup ((const char *) data, newline - data) : NULL;
  g_autoptr (GBytes) value = NULL;

  if (id == NULL || (id[0] != '\0' && kg_codec_find (id) == NULL))
    return 0;
  value = g_bytes_new (newline + 1, data + size - newline - 1);
  test_check_laws (value, id[0] != '\0' ? TEST_IDS (id) : NULL);
  return 0;
}
