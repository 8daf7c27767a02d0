#include "widgets/kg-job-bar.h"

#include "widgets/kg-accessible.h"
#include "widgets/kg-format.h"

#include <glib/gi18n.h>

static void
progressed_cb (KgJob *job, GtkProgressBar *bar)
{
  const char *title = g_object_get_data (G_OBJECT (bar), "kg-title");
  g_autofree char *done = kg_format_count (kg_job_get_n_handled (job));
  g_autofree char *all = kg_format_count (kg_job_get_n_items (job));
  g_autofree char *text = NULL;

  if (kg_job_get_n_items (job) == 0)
    {
      text = g_strdup_printf ("%s: %s", title, done);
      gtk_progress_bar_pulse (bar);
    }
  else
    {
      /* Translators: as in "Deleting: 2,000 of 50,000". */
      text = g_strdup_printf (_ ("%s: %s of %s"), title, done, all);
      gtk_progress_bar_set_fraction (bar, (double) kg_job_get_n_handled (job)
                                              / kg_job_get_n_items (job));
    }
  gtk_progress_bar_set_text (bar, text);
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (bar)), TRUE);
}

static void
ended_cb (GtkWidget *row)
{
  gtk_box_remove (GTK_BOX (gtk_widget_get_parent (row)), row);
}

/* The row stays hidden until the first progress, since most jobs end before it could be read. */
void
kg_job_bar_show (GtkBox *box, KgJob *job, const char *title)
{
  GtkWidget *row = g_object_new (GTK_TYPE_BOX, "spacing", 12, "visible", FALSE, NULL);
  GtkWidget *bar =
      g_object_new (GTK_TYPE_PROGRESS_BAR, "show-text", TRUE, "ellipsize", PANGO_ELLIPSIZE_END,
                    "hexpand", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *cancel = gtk_button_new_with_label (_ ("Cancel"));

  g_object_set_data_full (G_OBJECT (bar), "kg-title", g_strdup (title), g_free);
  kg_accessible_set_name (bar, title);
  gtk_widget_add_css_class (row, "job-bar");
  gtk_box_append (GTK_BOX (row), bar);
  gtk_box_append (GTK_BOX (row), cancel);
  gtk_box_append (box, row);

  g_signal_connect_object (cancel, "clicked", G_CALLBACK (kg_job_cancel), job, G_CONNECT_SWAPPED);
  g_signal_connect_object (row, "destroy", G_CALLBACK (kg_job_cancel), job, G_CONNECT_SWAPPED);
  g_signal_connect_object (job, "progressed", G_CALLBACK (progressed_cb), bar, 0);
  g_signal_connect_object (job, "ended", G_CALLBACK (ended_cb), row, G_CONNECT_SWAPPED);
}
