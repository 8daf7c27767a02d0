#pragma once

#include <glib.h>
#include <stdint.h>

/* Each target defines this. It aborts on a fault, and else returns 0. */
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);
