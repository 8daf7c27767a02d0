#include "shell/kg-application.h"

#include "kg-keyring.h"
#include "kg-profile-options.h"
#include "shell/kg-invocation.h"
#include "shell/kg-window.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define EXIT_USAGE 2

struct _KgApplication
{
  AdwApplication parent_instance;

  KgProfileStore *profiles;
  KgInstanceStore *instances;
  KgWindow *window;     /* Weak. */
  gboolean has_options; /* GLib could read them. */
};

G_DEFINE_FINAL_TYPE (KgApplication, kg_application, ADW_TYPE_APPLICATION)

static gboolean
kg_application_local_command_line (GApplication *application, char ***arguments, int *status)
{
  GApplicationClass *parent = G_APPLICATION_CLASS (kg_application_parent_class);
  gboolean is_handled;

  kg_invocation_tidy (arguments);
  is_handled = parent->local_command_line (application, arguments, status);
  if (!KG_APPLICATION (application)->has_options)
    *status = EXIT_USAGE;
  return is_handled;
}

static int
kg_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  g_autofree char *folder = g_get_current_dir ();
  g_autoptr (GError) error = NULL;
  g_autoptr (KgInvocation) invocation = kg_invocation_parse (options, folder, &error);

  KG_APPLICATION (application)->has_options = TRUE;
  if (g_variant_dict_contains (options, "version"))
    {
      g_print ("Keyglass %s\n", KEYGLASS_VERSION);
      return EXIT_SUCCESS;
    }
  if (invocation == NULL)
    {
      g_printerr ("keyglass: %s\n", error->message);
      return EXIT_USAGE;
    }

  /* Whoever starts a server this way expects it to end with the process that they started. */
  if (invocation->is_local)
    g_application_set_flags (application,
                             g_application_get_flags (application) | G_APPLICATION_NON_UNIQUE);
  return -1;
}

static void
kg_application_startup (GApplication *application)
{
  KgApplication *self = KG_APPLICATION (application);

  G_APPLICATION_CLASS (kg_application_parent_class)->startup (application);
  kg_toolkit_init ();
  gtk_window_set_default_icon_name (KEYGLASS_APP_ID);
  self->profiles = kg_profile_store_new (NULL);
  self->instances = kg_instance_store_new (NULL);
}

static void
kg_application_activate (GApplication *application)
{
  KgApplication *self = KG_APPLICATION (application);

  if (self->window == NULL)
    {
      g_set_weak_pointer (&self->window,
                          kg_window_new (GTK_APPLICATION (self), self->profiles, self->instances));
      kg_window_remember (self->window);
    }
  gtk_window_present (GTK_WINDOW (self->window));
}

static void
start_with_app (KgApplication *self, gboolean show)
{
  KgInstance *instance;

  for (guint i = 0; (instance = kg_instance_store_get (self->instances, i)) != NULL; i++)
    if (kg_instance_get_settings (instance)->start_with_app)
      {
        kg_instance_start (instance);
        if (show)
          kg_window_show_instance (self->window, instance);
        show = FALSE;
      }
}

static void
show_profile (KgApplication *self, KgInvocation *invocation)
{
  KgProfile *profile = invocation->profile;
  KgProfile *saved = kg_profile_store_find_same_target (self->profiles, profile);
  g_autoptr (KgProfile) updated = NULL;
  g_autoptr (GError) error = NULL;

  if (saved != NULL)
    kg_invocation_heed_saved (invocation, saved);
  kg_profile_store_lend_marks (self->profiles, profile);
  if (saved != NULL && invocation->save
      && (updated = kg_invocation_update_saved (invocation, saved)) != NULL)
    profile = updated;
  if (!invocation->save)
    profile = kg_window_find_open_twin (self->window, profile);
  else if (saved != NULL && updated == NULL)
    profile = saved;
  else if (kg_profile_store_save (self->profiles, profile, &error))
    kg_keyring_save_async (profile, NULL, NULL, NULL);

  kg_window_show_profile (self->window, profile);
  if (error != NULL)
    kg_tell (GTK_WIDGET (self->window), _ ("Could Not Save the Connection"), error->message);
}

static int
kg_application_command_line (GApplication *application, GApplicationCommandLine *command_line)
{
  KgApplication *self = KG_APPLICATION (application);
  gboolean is_first = self->window == NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgInvocation) invocation =
      kg_invocation_parse (g_application_command_line_get_options_dict (command_line),
                           g_application_command_line_get_cwd (command_line), &error);

  if (invocation == NULL)
    {
      g_application_command_line_printerr (command_line, "keyglass: %s\n", error->message);
      return EXIT_USAGE;
    }

  g_application_activate (application);
  if (invocation->is_local)
    kg_window_start_local (self->window, invocation->port);
  else if (invocation->snapshot != NULL)
    kg_window_open_snapshot (self->window, invocation->snapshot);
  else if (invocation->profile != NULL)
    show_profile (self, invocation);
  if (invocation->key != NULL)
    kg_window_open_named_key (self->window, invocation->key);
  if (is_first)
    start_with_app (self, !invocation->is_local && invocation->snapshot == NULL
                              && invocation->profile == NULL && !kg_window_resume (self->window));
  return EXIT_SUCCESS;
}

/* After a signal, the window is still there and the servers still run. */
static void
kg_application_shutdown (GApplication *application)
{
  KgApplication *self = KG_APPLICATION (application);

  if (self->window != NULL)
    gtk_window_destroy (GTK_WINDOW (self->window));
  g_clear_weak_pointer (&self->window);
  g_object_run_dispose (G_OBJECT (self->instances));
  g_clear_object (&self->instances);
  g_clear_object (&self->profiles);
  G_APPLICATION_CLASS (kg_application_parent_class)->shutdown (application);
}

static void
kg_application_class_init (KgApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  application_class->local_command_line = kg_application_local_command_line;
  application_class->handle_local_options = kg_application_handle_local_options;
  application_class->startup = kg_application_startup;
  application_class->activate = kg_application_activate;
  application_class->command_line = kg_application_command_line;
  application_class->shutdown = kg_application_shutdown;
}

static void
kg_application_init (KgApplication *self)
{
  GApplication *application = G_APPLICATION (self);

  g_application_add_main_option_entries (application, kg_invocation_entries);
  g_application_add_main_option_entries (application, kg_profile_option_entries);
  g_application_set_option_context_summary (
      application, _ ("A manager for Redis and Valkey, with a server built in"));
}

KgApplication *
kg_application_new (void)
{
  return g_object_new (KG_TYPE_APPLICATION, "application-id", KEYGLASS_APP_ID, "flags",
                       G_APPLICATION_HANDLES_COMMAND_LINE, NULL);
}
