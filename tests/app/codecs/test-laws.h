/* What must hold for any bytes at all. The property tests and the fuzzers share it. */

#pragma once

#include "kg-chain.h"

/* Decodes @value through @ids, or by detection, and checks that it encodes to itself, that all its
 * labels are UTF-8, and that edits of its content and of its nodes read back. */
void test_check_laws (GBytes *value, const char *const *ids);
