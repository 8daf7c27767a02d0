#include "kg-journal.h"

#include "kg-mailbox.h"

#include <glib/gi18n.h>

/* A bulk job outruns any log, so commands past this backlog are only counted. */
#define MAX_BACKLOG 2000

typedef struct
{
  KgStage stage; /* KG_STAGE_NONE for a command. */
  char *address;
  int database;
  char *text; /* NULL for a mere count. */
  guint n_omitted_after;
} Entry;

struct KgJournal
{
  GMutex lock;
  GObject *owner;
  guint command_signal;
  GSource *mailbox;
  GQueue entries;
  guint stages_passed;
};

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_free (entry->address);
  g_free (entry->text);
  g_free (entry);
}

static void
emit (GObject *owner, const Entry *entry)
{
  if (entry->stage != KG_STAGE_NONE)
    g_signal_emit_by_name (owner, "stage-passed", entry->stage, entry->text);
  else if (entry->text != NULL)
    g_signal_emit_by_name (owner, "command-sent", entry->address, entry->database, entry->text);

  if (entry->n_omitted_after > 0)
    {
      g_autofree char *text = g_strdup_printf (
          ngettext ("… and %u more command", "… and %u more commands", entry->n_omitted_after),
          entry->n_omitted_after);

      g_signal_emit_by_name (owner, "command-sent", entry->address != NULL ? entry->address : "",
                             entry->database, text);
    }
}

void
kg_journal_flush (KgJournal *self)
{
  g_autoptr (GObject) owner = self->owner != NULL ? g_object_ref (self->owner) : NULL;
  GQueue entries;

  g_mutex_lock (&self->lock);
  entries = self->entries;
  g_queue_init (&self->entries);
  g_mutex_unlock (&self->lock);

  for (GList *item = entries.head; item != NULL && owner != NULL; item = item->next)
    emit (owner, item->data);
  g_queue_clear_full (&entries, entry_free);
}

static gboolean
mail_cb (gpointer self)
{
  kg_journal_flush (self);
  return G_SOURCE_CONTINUE;
}

KgJournal *
kg_journal_new (GObject *owner)
{
  KgJournal *self = g_atomic_rc_box_new0 (KgJournal);

  g_mutex_init (&self->lock);
  if (owner != NULL)
    {
      self->owner = owner;
      self->command_signal = g_signal_lookup ("command-sent", G_OBJECT_TYPE (owner));
      self->mailbox = kg_mailbox_new (mail_cb, self);
      g_source_set_priority (self->mailbox, G_PRIORITY_DEFAULT_IDLE);
    }
  return self;
}

void
kg_journal_close (KgJournal *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->owner = NULL;
  g_clear_pointer (&self->mailbox, kg_mailbox_free);
}

KgJournal *
kg_journal_ref (KgJournal *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  KgJournal *self = data;

  g_queue_clear_full (&self->entries, entry_free);
  g_mutex_clear (&self->lock);
}

void
kg_journal_unref (KgJournal *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static void
append (KgJournal *self, Entry entry)
{
  g_queue_push_tail (&self->entries, g_memdup2 (&entry, sizeof entry));
  kg_mailbox_ring (self->mailbox);
}

void
kg_journal_record_command (KgJournal *self,
                           const char *address,
                           int database,
                           const KgRequest *request,
                           KgProfile *profile)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->owner == NULL
      || !g_signal_has_handler_pending (self->owner, self->command_signal, 0, FALSE))
    return;
  if (self->entries.length >= MAX_BACKLOG)
    ((Entry *) self->entries.tail->data)->n_omitted_after++;
  else
    append (self, (Entry){ KG_STAGE_NONE, g_strdup (address), database,
                           kg_request_describe_for (request, profile) });
}

void
kg_journal_record_omitted (KgJournal *self, const char *address, int database, guint count)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->owner == NULL)
    return;
  if (self->entries.length >= MAX_BACKLOG)
    ((Entry *) self->entries.tail->data)->n_omitted_after += count;
  else
    append (self, (Entry){ KG_STAGE_NONE, g_strdup (address), database, NULL, count });
}

void
kg_journal_record_stage (KgJournal *self, KgStage stage, const char *format, ...)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autofree char *detail = NULL;
  va_list arguments;

  if (self->owner == NULL || (self->stages_passed & (1U << stage)))
    return;

  va_start (arguments, format);
  detail = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  self->stages_passed |= 1U << stage;
  append (self, (Entry){ stage, .text = g_utf8_make_valid (detail, -1) });
}
