#include "kg-sent-log.h"

struct KgSentLog
{
  KgSentCommand ring[KG_SENT_LOG_LENGTH];
  guint64 count;
};

static void
command_clear (KgSentCommand *command)
{
  g_free (command->address);
  g_free (command->line);
}

static void
sent_log_free (KgSentLog *self)
{
  for (gsize i = 0; i < KG_SENT_LOG_LENGTH; i++)
    command_clear (&self->ring[i]);
  g_free (self);
}

static void
sent_cb (KgSentLog *self, const char *address, int database, const char *line)
{
  KgSentCommand *command = &self->ring[self->count++ % KG_SENT_LOG_LENGTH];

  command_clear (command);
  *command = (KgSentCommand){ g_get_real_time (), g_strdup (address), database, g_strdup (line) };
}

KgSentLog *
kg_sent_log_get (KgSession *session)
{
  KgSentLog *self = g_object_get_data (G_OBJECT (session), "sent-log");

  if (self == NULL)
    {
      self = g_new0 (KgSentLog, 1);
      g_object_set_data_full (G_OBJECT (session), "sent-log", self, (GDestroyNotify) sent_log_free);
      g_signal_connect_swapped (session, "command-sent", G_CALLBACK (sent_cb), self);
    }
  return self;
}

guint64
kg_sent_log_get_count (KgSentLog *self)
{
  return self->count;
}

const KgSentCommand *
kg_sent_log_get_command (KgSentLog *self, guint64 number)
{
  if (number >= self->count || self->count - number > KG_SENT_LOG_LENGTH)
    return NULL;
  return &self->ring[number % KG_SENT_LOG_LENGTH];
}
