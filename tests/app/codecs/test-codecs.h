#pragma once

#include "test-samples.h"

void test_add_editing (void);
void test_add_encodings (void);
void test_add_finding (void);
void test_add_formats (void);
void test_add_formatters (void);
void test_add_labels (void);
void test_add_limits (void);
void test_add_properties (void);
void test_add_text_page (void);
