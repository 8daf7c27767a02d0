#pragma once

#include "test-window.h"

void add_browsing_tests (void);
void add_bulk_tests (void);
void add_instance_tests (void);
void add_keyboard_tests (void);
void add_preferences_tests (void);
void add_privacy_tests (void);
void add_program_tests (void);
void add_restoring_tests (void);
void add_safety_tests (void);

/* Opens the key of this name from the filter, and waits for its page. */
GtkWidget *open_key (TestWindow *window, const char *name);

/* Types @text as the value of the string on @page, once that shows @before. */
void edit_value (GtkWidget *page, const char *before, const char *text);
void wait_for_value (GtkWidget *page, const char *text);

/* Waits for a reply that a click is about to bring. */
void wait_for_reply (KgDatabase *database, const char *line, const char *expected);
