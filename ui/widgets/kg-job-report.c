#include "widgets/kg-job-report.h"

#include "widgets/kg-accessible.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-format.h"

#include <glib/gi18n.h>

typedef struct
{
  KgOffer offer;
  GtkWidget *parent;
} Pending;

GtkWidget *
kg_line_card_new (const char *text, const char *accessible_name)
{
  GtkWidget *view = g_object_new (GTK_TYPE_TEXT_VIEW, "editable", FALSE, "cursor-visible", FALSE,
                                  "monospace", TRUE, "left-margin", 12, "right-margin", 12,
                                  "top-margin", 8, "bottom-margin", 8, NULL);
  int n_lines = 1;

  for (const char *at = text; n_lines < 7 && (at = strchr (at, '\n')) != NULL; at++)
    n_lines++;
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)), text, -1);
  kg_accessible_set_name (view, accessible_name);
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, "height-request", 20 + 17 * n_lines,
                       "width-request", 360, "overflow", GTK_OVERFLOW_HIDDEN, "css-classes",
                       (const char *[]){ "card", "line-card", NULL }, NULL);
}

static void
answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autofree Pending *pending = user_data;

  if (answer == KG_ANSWER_ALTERNATIVE)
    pending->offer.action (pending->parent, pending->offer.user_data);
  if (pending->offer.destroy != NULL)
    pending->offer.destroy (pending->offer.user_data);
  g_object_unref (pending->parent);
}

static void
add_outcome (KgJob *job, KgOutcome outcome, const char *format, GString *body, GString *lines)
{
  g_autofree char *count = kg_format_count (kg_job_get_count (job, outcome));

  if (kg_job_get_count (job, outcome) == 0)
    return;
  g_string_append_printf (body, format, count);
  g_string_append_c (body, '\n');
  g_string_append (lines, kg_job_get_notes (job, outcome));
  if (kg_job_get_count (job, outcome) > KG_JOB_MAX_NOTES)
    g_string_append (lines, "…\n");
}

void
kg_job_report (GtkWidget *parent,
               KgJob *job,
               GAsyncResult *result,
               const char *summary,
               KgOffer offer)
{
  g_autofree char *done = kg_format_count (kg_job_get_count (job, KG_OUTCOME_DONE));
  g_autofree char *heading = g_strdup_printf (summary, done);
  g_autoptr (GString) body = g_string_new (NULL);
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  Pending *pending;

  if (!kg_job_run_finish (job, result, &error))
    g_string_append_printf (body, _ ("Stopped before the end: %s\n"), error->message);
  add_outcome (job, KG_OUTCOME_FAILED, _ ("Failed: %s"), body, lines);
  add_outcome (job, KG_OUTCOME_SKIPPED, _ ("Skipped: %s"), body, lines);

  if (body->len == 0 && offer.label != NULL)
    kg_toast_with_action (parent, heading, offer.label, offer.action, offer.user_data,
                          offer.destroy);
  else if (body->len == 0)
    kg_toast (parent, "%s", heading);
  if (body->len == 0)
    return;

  pending = g_new (Pending, 1);
  *pending = (Pending){ offer, g_object_ref (parent) };
  kg_ask (parent,
          &(KgQuestion){ .heading = heading,
                         .body = g_strchomp (body->str),
                         .child = lines->len > 0
                                      ? kg_line_card_new (g_strchomp (lines->str), _ ("Details"))
                                      : NULL,
                         .alternative = pending->offer.label },
          answered_cb, pending);
}
