#include "test-window.h"

#include "browser/kg-browser.h"

static void
open_window (TestWindow *self)
{
  g_autofree char *profiles = g_build_filename (self->folder, "connections.json", NULL);
  g_autofree char *instances = g_build_filename (self->folder, "instances", NULL);

  self->profiles = kg_profile_store_new (profiles);
  self->instances = kg_instance_store_new (instances);
  g_set_weak_pointer (&self->window, kg_window_new (NULL, self->profiles, self->instances));
  gtk_window_set_default_size (GTK_WINDOW (self->window), 1024, 640);
  if (self->remembers)
    kg_window_remember (self->window);
  gtk_window_present (GTK_WINDOW (self->window));
  kg_window_resume (self->window);
  test_ui_wait_for (self->window, "Main Menu");

  /* A message dialog takes its style from the size of its parent. */
  test_ui_wait_until (gtk_widget_get_height (GTK_WIDGET (self->window)) > 0);
}

static gboolean
is_at_rest (KgInstanceStore *instances)
{
  KgInstance *instance;

  for (guint i = 0; (instance = kg_instance_store_get (instances, i)) != NULL; i++)
    if (kg_instance_get_state (instance) == KG_INSTANCE_STARTING
        || kg_instance_get_state (instance) == KG_INSTANCE_STOPPING)
      return FALSE;
  return TRUE;
}

static void
close_window (TestWindow *self)
{
  test_ui_close_all ();
  test_ui_wait_until (self->window == NULL && is_at_rest (self->instances));
  g_object_run_dispose (G_OBJECT (self->instances));
  g_clear_object (&self->instances);
  g_clear_object (&self->profiles);
}

TestWindow *
test_window_new (void)
{
  TestWindow *self = g_new0 (TestWindow, 1);

  self->folder = test_folder_new ();
  open_window (self);
  return self;
}

TestWindow *
test_window_new_connected (guint16 port)
{
  g_autoptr (KgProfile) profile = test_profile_new (port);
  TestWindow *self = test_window_new ();

  kg_window_show_profile (self->window, profile);
  test_window_wait_for_browser (self);
  return self;
}

KgInstance *
test_window_start_instance (TestWindow *self, const char *name)
{
  g_autoptr (KgInstanceSettings) settings = kg_instance_settings_new (name);
  KgInstance *instance;

  settings->port = 0;
  instance = kg_instance_store_add (self->instances, settings, NULL);
  kg_instance_start (instance);
  kg_window_show_instance (self->window, instance);
  test_window_wait_for_browser (self);
  return instance;
}

void
test_window_reopen (TestWindow *self)
{
  close_window (self);
  open_window (self);
}

GtkWidget *
test_window_wait_for_browser (TestWindow *self)
{
  test_ui_wait_until (test_ui_find_type (self->window, KG_TYPE_BROWSER) != NULL);
  return test_ui_find_type (self->window, KG_TYPE_BROWSER);
}

void
test_window_act_on_row (TestWindow *self, const char *label, const char *action)
{
  GtkWidget *row = test_ui_wait_for (test_window_wait_for_browser (self), label);

  g_assert_true (gtk_widget_activate_action (row, "listitem.select", "(bb)", FALSE, FALSE));
  g_assert_true (gtk_widget_activate_action (row, action, NULL));
}

void
test_window_free (TestWindow *self)
{
  close_window (self);
  test_folder_free (self->folder);
  g_free (self);
}
