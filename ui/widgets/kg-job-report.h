/* How a job ended: a toast if all went well, or else a dialog that lists what did not. */

#pragma once

#include "kg-job.h"
#include "widgets/kg-toast.h"

G_BEGIN_DECLS

/* What the user may do next, such as Undo. @destroy runs once it is no longer on offer. */
typedef struct
{
  const char *label;
  KgToastAction action;
  gpointer user_data;
  GDestroyNotify destroy;
} KgOffer;

#define KG_NO_OFFER ((KgOffer){ NULL })

/* @summary is such as "Deleted %s keys", and gets the number that are done. @offer may be
 * KG_NO_OFFER. */
void kg_job_report (GtkWidget *parent,
                    KgJob *job,
                    GAsyncResult *result,
                    const char *summary,
                    KgOffer offer);

/* A scrolling card of plain lines, for a dialog. */
GtkWidget *kg_line_card_new (const char *text, const char *accessible_name);

G_END_DECLS
