/* Quitting, in its order: unsaved changes, jobs and connected applications, then the servers.
 * The user can turn back at each step. */

#include "shell/kg-window-private.h"

#include "kg-instance-admin.h"
#include "widgets/kg-dialogs.h"

#include <glib/gi18n.h>

#define QUITTING "kg-quitting"

/* The window owns it, and whatever waits for a reply holds a reference. */
typedef struct
{
  KgWindow *window; /* NULL once quitting was given up, or is done. */
  GString *warnings;
  guint n_counting;
  gboolean is_forced;
  gboolean is_asking;
} Quit;

static void
quit_clear (gpointer quit)
{
  g_string_free (((Quit *) quit)->warnings, TRUE);
}

static void
quit_unref (gpointer quit)
{
  g_rc_box_release_full (quit, quit_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Quit, quit_unref)

static void
quit_detach (gpointer quit)
{
  ((Quit *) quit)->window = NULL;
  quit_unref (quit);
}

static void stop_servers (KgWindow *self);

static void
give_up (Quit *quit)
{
  KgInstance *instance;

  if (quit->window == NULL)
    return;
  for (guint i = 0; (instance = kg_instance_store_get (quit->window->instances, i)) != NULL; i++)
    g_signal_handlers_disconnect_by_func (instance, stop_servers, quit->window);
  g_object_set_data (G_OBJECT (quit->window), QUITTING, NULL);
}

static void
force_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (Quit) quit = user_data;

  quit->is_asking = FALSE;
  quit->is_forced = TRUE;
  if (answer != KG_ANSWER_ACCEPT)
    give_up (quit);
  else if (quit->window != NULL)
    stop_servers (quit->window);
}

static void
ask_to_force (Quit *quit, KgInstance *instance)
{
  g_autofree char *heading = g_strdup_printf (_ ("“%s” Could Not Save Its Data"),
                                              kg_instance_get_settings (instance)->name);

  quit->is_asking = TRUE;
  kg_ask (GTK_WIDGET (quit->window),
          &(KgQuestion){ .heading = heading,
                         .body = kg_instance_get_error (instance)->message,
                         .accept = _ ("_Quit Without Saving"),
                         .destructive = TRUE },
          force_answered_cb, g_rc_box_acquire (quit));
}

/* One at a time; each change of an instance leads back here. */
static void
stop_servers (KgWindow *self)
{
  Quit *quit = g_object_get_data (G_OBJECT (self), QUITTING);
  KgInstance *instance;
  gboolean was_asked;

  if (quit == NULL || quit->is_asking)
    return;
  for (guint i = 0; (instance = kg_instance_store_get (self->instances, i)) != NULL; i++)
    if (kg_instance_get_state (instance) != KG_INSTANCE_STOPPED)
      break;
  if (instance == NULL)
    {
      give_up (quit);
      gtk_window_destroy (GTK_WINDOW (self));
      return;
    }

  was_asked = g_signal_handlers_disconnect_by_func (instance, stop_servers, self) > 0;
  if (was_asked && kg_instance_get_error (instance) != NULL && !quit->is_forced)
    {
      ask_to_force (quit, instance);
      return;
    }
  kg_instance_stop (instance, quit->is_forced);
  quit->is_forced = FALSE;
  g_signal_connect_object (instance, "changed", G_CALLBACK (stop_servers), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void
warnings_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (Quit) quit = user_data;

  if (answer != KG_ANSWER_ACCEPT)
    give_up (quit);
  else if (quit->window != NULL)
    stop_servers (quit->window);
}

static void
end_one_count (Quit *quit)
{
  if (--quit->n_counting > 0 || quit->window == NULL)
    return;
  if (quit->warnings->len == 0)
    {
      stop_servers (quit->window);
      return;
    }
  kg_ask (GTK_WIDGET (quit->window),
          &(KgQuestion){ .heading = _ ("Quit Keyglass?"),
                         .body = g_strchomp (quit->warnings->str),
                         .accept = _ ("_Quit"),
                         .destructive = TRUE },
          warnings_answered_cb, g_rc_box_acquire (quit));
}

static void
counted_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Quit) quit = user_data;
  g_autoptr (KgReply) clients = kg_instance_send_finish (KG_INSTANCE (source), result, NULL);
  guint count = clients != NULL ? kg_count_applications (clients) : 0;

  if (count > 0)
    g_string_append_printf (
        quit->warnings,
        ngettext ("“%s” will stop, and it has %u connection from an application.\n",
                  "“%s” will stop, and it has %u connections from applications.\n", count),
        kg_instance_get_settings (KG_INSTANCE (source))->name, count);
  end_one_count (quit);
}

static void
count_users (Quit *quit)
{
  KgInstance *instance;

  quit->n_counting = 1;
  for (guint i = 0; (instance = kg_instance_store_get (quit->window->instances, i)) != NULL; i++)
    if (kg_instance_get_state (instance) == KG_INSTANCE_RUNNING)
      {
        quit->n_counting++;
        kg_instance_send_async (instance, kg_request_new ("CLIENT LIST", NULL), counted_cb,
                                g_rc_box_acquire (quit));
      }
  end_one_count (quit);
}

static gboolean
has_unsaved (gpointer id, gpointer place, gpointer unused)
{
  return kg_place_has_unsaved (place);
}

static gboolean
has_jobs (gpointer id, gpointer place, gpointer unused)
{
  return kg_place_has_jobs (place);
}

static void
place_settled (KgPlace *place)
{
  kg_window_quit (KG_WINDOW (gtk_widget_get_root (GTK_WIDGET (place))));
}

void
kg_window_quit (KgWindow *self)
{
  KgPlace *unsaved = g_hash_table_find (self->places, has_unsaved, NULL);
  g_autoptr (Quit) quit = NULL;

  if (g_object_get_data (G_OBJECT (self), QUITTING) != NULL)
    return;
  if (unsaved != NULL)
    {
      kg_window_show_place (self, unsaved);
      kg_place_settle (unsaved, place_settled);
      return;
    }

  quit = g_rc_box_new0 (Quit);
  quit->window = self;
  quit->warnings = g_string_new (NULL);
  if (g_hash_table_find (self->places, has_jobs, NULL) != NULL)
    g_string_append (quit->warnings,
                     _ ("Work on many keys is under way, and will be left half done.\n"));
  g_object_set_data_full (G_OBJECT (self), QUITTING, g_rc_box_acquire (quit), quit_detach);
  count_users (quit);
}
