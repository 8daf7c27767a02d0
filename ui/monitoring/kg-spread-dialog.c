#include "monitoring/kg-spread-dialog.h"

#include "connections/kg-confirm.h"
#include "kg-label.h"
#include "kg-retiming.h"
#include "widgets/kg-format.h"
#include "widgets/kg-job-bar.h"
#include "widgets/kg-job-report.h"

#include <glib/gi18n.h>

#define MS_PER_MINUTE 60000.0
#define MIN_SUGGESTED_MINUTES 10
#define MAX_MINUTES (7 * 24 * 60)
#define KEYS_SHOWN 200

typedef struct
{
  GtkWidget *parent;
  GtkBox *job_box;
  KgDatabase *database;
  KgKeyList *keys;
  gint64 deadline;
  void (*done) (GtkWidget *parent);
  GtkSpinButton *minutes; /* while the question is open */
  KgRetiming *retiming;
} Spread;

static void
spread_clear (gpointer data)
{
  Spread *spread = data;

  g_object_unref (spread->parent);
  g_object_unref (spread->database);
  kg_key_list_unref (spread->keys);
  g_clear_pointer (&spread->retiming, kg_retiming_free);
}

static void
spread_unref (gpointer spread)
{
  g_rc_box_release_full (spread, spread_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Spread, spread_unref)

/* Takes @job. */
static void
run (Spread *spread, KgJob *job, const char *title, GAsyncReadyCallback callback)
{
  kg_job_bar_show (spread->job_box, job, title);
  kg_job_run_async (job, callback, g_rc_box_acquire (spread));
  g_object_unref (job);
}

static void
undone_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Spread) spread = user_data;
  guint count = kg_job_get_count (KG_JOB (job), KG_OUTCOME_DONE);

  if (gtk_widget_get_root (spread->parent) == NULL)
    return;
  kg_job_report (spread->parent, KG_JOB (job), result,
                 ngettext ("Restored %s TTL", "Restored %s TTLs", count), KG_NO_OFFER);
  spread->done (spread->parent);
}

static void
undo_cb (GtkWidget *widget, gpointer user_data)
{
  Spread *spread = user_data;

  if (gtk_widget_get_root (spread->parent) != NULL)
    run (spread, kg_retiming_new_undo_job (spread->retiming), _ ("Restoring"), undone_cb);
  else
    kg_toast (widget, "%s", _ ("The cache doctor was closed, so this cannot be undone"));
}

static void
ended_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Spread) spread = user_data;

  if (gtk_widget_get_root (spread->parent) == NULL)
    return;
  kg_job_report (spread->parent, KG_JOB (job), result, _ ("TTLs spread: %s"),
                 (KgOffer){ _ ("_Undo"), undo_cb, g_rc_box_acquire (spread), spread_unref });
  spread->done (spread->parent);
}

static void
answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (Spread) spread = user_data;

  if (answer != KG_ANSWER_ACCEPT)
    return;
  gtk_spin_button_update (spread->minutes);
  spread->retiming =
      kg_retiming_new_spreading (spread->database, spread->keys, spread->deadline,
                                 gtk_spin_button_get_value (spread->minutes) * MS_PER_MINUTE);
  run (spread, kg_retiming_new_job (spread->retiming), _ ("Spreading TTLs"), ended_cb);
}

static GtkWidget *
new_preview (KgKeyList *keys)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < MIN (keys->length, KEYS_SHOWN); i++)
    {
      g_autofree char *label = kg_label_new (keys->names[i]->text, keys->names[i]->length, 100);

      g_string_append_printf (text, "%s%s", i > 0 ? "\n" : "", label);
    }
  if (keys->length > KEYS_SHOWN)
    g_string_append_printf (text, _ ("\nand %u more"), keys->length - KEYS_SHOWN);
  return kg_line_card_new (text->str, _ ("Keys"));
}

static GtkWidget *
new_form (Spread *spread, gint64 time_left)
{
  GtkWidget *form = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);

  spread->minutes = GTK_SPIN_BUTTON (gtk_spin_button_new_with_range (1, MAX_MINUTES, 1));
  gtk_spin_button_set_value (spread->minutes,
                             MAX (MIN_SUGGESTED_MINUTES, (int) (time_left / MS_PER_MINUTE / 5)));
  gtk_box_append (GTK_BOX (line),
                  g_object_new (GTK_TYPE_LABEL, "label", _ ("_Most minutes to add"),
                                "use-underline", TRUE, "mnemonic-widget", spread->minutes, "xalign",
                                0.0, "hexpand", TRUE, NULL));
  gtk_box_append (GTK_BOX (line), GTK_WIDGET (spread->minutes));
  gtk_box_append (GTK_BOX (form), line);
  gtk_box_append (GTK_BOX (form), new_preview (spread->keys));
  return form;
}

void
kg_spread_dialog_present (GtkWidget *parent,
                          GtkBox *job_box,
                          KgDatabase *database,
                          KgCensus *census,
                          const KgSpike *spike,
                          void (*done) (GtkWidget *parent))
{
  const KgCensusKey *last = census->expiring->pdata[spike->end - 1];
  g_autofree char *count = kg_format_count (spike->end - spike->first);
  g_autofree char *heading = g_strdup_printf (_ ("Spread the TTLs of %s Keys?"), count);
  Spread *spread = g_rc_box_new0 (Spread);
  KgQuestion question = {
    .heading = heading,
    .body = _ (
        "Each key lives longer by a random time. Check that none is a lock, a token or anything else that must end on time."),
    .accept = _ ("_Spread"),
  };

  *spread = (Spread){ g_object_ref (parent),   job_box,
                      g_object_ref (database), kg_census_dup_spike_keys (census, spike),
                      last->deadline,          done };
  question.child = new_form (spread, CLAMP (last->deadline - census->time, 0, G_MAXINT));
  kg_confirm_change (parent, kg_database_get_session (database), &question, answered_cb, spread);
}
