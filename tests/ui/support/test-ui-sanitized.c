/* What a leak checker needs. The system's libraries have no frame pointers, so their own leaks
 * cannot be suppressed by name, and are avoided instead. */

#include "test-ui.h"
#include "widgets/kg-dialogs.h"

#define FIRST_QUARK_TABLE_SIZE (2048 * sizeof (char *))

void __sanitizer_malloc_hook (const volatile void *block, size_t size);
void __wrap_kg_choose_file_to_open (GtkWidget *parent,
                                    const char *title,
                                    const char *hint,
                                    KgFileFunc callback,
                                    gpointer user_data);
void __wrap_kg_choose_file_to_save (GtkWidget *parent,
                                    const char *title,
                                    const char *hint,
                                    KgFileFunc callback,
                                    gpointer user_data);

static const volatile void *volatile first_quark_table;
static KgFileFunc pending_callback;
static gpointer pending_data;

/* GLib makes it on loading, and abandons it on purpose once there are more quarks. */
__attribute__ ((no_sanitize ("address", "undefined"))) void
__sanitizer_malloc_hook (const volatile void *block, size_t size)
{
  if (first_quark_table == NULL && size == FIRST_QUARK_TABLE_SIZE)
    first_quark_table = block;
}

/* The linker puts these two in the place of GTK's file chooser, which leaks. */
void
__wrap_kg_choose_file_to_open (GtkWidget *parent,
                               const char *title,
                               const char *hint,
                               KgFileFunc callback,
                               gpointer user_data)
{
  g_assert_null (pending_callback);
  pending_callback = callback;
  pending_data = user_data;
}

void
__wrap_kg_choose_file_to_save (GtkWidget *parent,
                               const char *title,
                               const char *hint,
                               KgFileFunc callback,
                               gpointer user_data)
{
  __wrap_kg_choose_file_to_open (parent, title, hint, callback, user_data);
}

void
test_ui_choose_file (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  KgFileFunc callback;

  test_ui_wait_until ((callback = pending_callback) != NULL);
  pending_callback = NULL;
  callback (file, g_steal_pointer (&pending_data));
}
