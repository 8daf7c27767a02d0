/* Shows the server's version of an element beside the user's. Accepting means overwriting the
 * server's, and the alternative means keeping it. */

#pragma once

#include "kg-edit.h"
#include "widgets/kg-dialogs.h"

void kg_conflict_dialog_present (GtkWidget *parent,
                                 KgConflict conflict,
                                 KgAnswerFunc callback,
                                 gpointer user_data);
