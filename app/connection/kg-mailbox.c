#include "kg-mailbox.h"

static gboolean
dispatch (GSource *mailbox, GSourceFunc callback, gpointer user_data)
{
  g_source_set_ready_time (mailbox, -1);
  return callback (user_data);
}

GSource *
kg_mailbox_new (GSourceFunc callback, gpointer user_data)
{
  static GSourceFuncs functions = { .dispatch = dispatch };
  GSource *mailbox = g_source_new (&functions, sizeof (GSource));

  g_source_set_callback (mailbox, callback, user_data, NULL);
  g_source_set_can_recurse (mailbox, TRUE);
  g_source_attach (mailbox, g_main_context_get_thread_default ());
  return mailbox;
}

void
kg_mailbox_free (GSource *mailbox)
{
  g_source_destroy (mailbox);
  g_source_unref (mailbox);
}

void
kg_mailbox_ring (GSource *mailbox)
{
  g_source_set_ready_time (mailbox, 0);
}
