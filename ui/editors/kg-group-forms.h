/* The forms that change a stream's consumer groups. */

#pragma once

#include "kg-element.h"

#include <gtk/gtk.h>

void kg_group_form_present_new (GtkWidget *parent, KgKey *key);
/* Moves the point from which @group reads on. */
void kg_group_form_present_position (GtkWidget *parent, KgKey *key, GBytes *group);
/* Takes @pending, an array of KgElement. */
void kg_group_form_present_claim (GtkWidget *parent, KgKey *key, GBytes *group, GPtrArray *pending);

/* The edit that gives @pending to @consumer, or acknowledges them if that is NULL. */
KgEdit *kg_pending_new_edit (GBytes *key, GBytes *group, GPtrArray *pending, GBytes *consumer);
