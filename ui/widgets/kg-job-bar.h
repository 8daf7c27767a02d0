/* The progress of running jobs, each with a Cancel button. It takes no room while there are none.
 */

#pragma once

#include "kg-job.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Adds a row to @box, a vertical GtkBox, until @job ends; if the box goes first, the job is
 * cancelled. @title is such as "Deleting". */
void kg_job_bar_show (GtkBox *box, KgJob *job, const char *title);

G_END_DECLS
