#include "widgets/kg-job-bar.h"

#include "widgets/kg-format.h"

#include <glib/gi18n.h>

/* A job of one batch ends before a bar could be read. */
#define FEWEST_ITEMS_SHOWN 1001

static void
progressed_cb (KgJob *job, GtkProgressBar *bar)
{
  g_autofree char *done = kg_format_count (kg_job_get_n_done (job));
  g_autofree char *all = kg_format_count (kg_job_get_n_items (job));
  /* Translators: as in "Deleting: 2,000 of 50,000". */
  g_autofree char *text = g_strdup_printf (
      _("%s: %s of %s"), (char *) g_object_get_data (G_OBJECT (bar), "kg-title"), done, all);

  gtk_progress_bar_set_text (bar, text);
  gtk_progress_bar_set_fraction (bar, (double) kg_job_get_n_done (job)
                                          / (double) kg_job_get_n_items (job));
}

static void
ended_cb (GtkWidget *row)
{
  gtk_box_remove (GTK_BOX (gtk_widget_get_parent (row)), row);
}

void
kg_job_bar_show (GtkBox *box, KgJob *job, const char *title)
{
  GtkWidget *row, *bar, *cancel;

  if (kg_job_get_n_items (job) < FEWEST_ITEMS_SHOWN)
    return;

  bar = g_object_new (GTK_TYPE_PROGRESS_BAR, "show-text", TRUE, "ellipsize", PANGO_ELLIPSIZE_END,
                      "hexpand", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  g_object_set_data_full (G_OBJECT (bar), "kg-title", g_strdup (title), g_free);
  gtk_accessible_update_property (GTK_ACCESSIBLE (bar), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  cancel = gtk_button_new_with_label (_("Cancel"));
  row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  gtk_widget_add_css_class (row, "job-bar");
  gtk_box_append (GTK_BOX (row), bar);
  gtk_box_append (GTK_BOX (row), cancel);
  gtk_box_append (box, row);

  g_signal_connect_object (cancel, "clicked", G_CALLBACK (kg_job_cancel), job, G_CONNECT_SWAPPED);
  g_signal_connect_object (job, "progressed", G_CALLBACK (progressed_cb), bar, 0);
  g_signal_connect_object (job, "ended", G_CALLBACK (ended_cb), row, G_CONNECT_SWAPPED);
  progressed_cb (job, GTK_PROGRESS_BAR (bar));
}
