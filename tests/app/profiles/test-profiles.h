#pragma once

#include "kg-profile.h"

/* What differs from a new profile, as "name=value name=value", with the secrets last. */
char *test_describe_profile (KgProfile *profile);
void test_assert_profile (KgProfile *profile, const char *expected);

void test_add_import_tests (void);
void test_add_store_tests (void);
