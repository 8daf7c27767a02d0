/* The settings of a profile, as rows.
 *
 * Signals:
 *   problem (const char *message)   a pasted URL could not be read; NULL once one could
 *   find-masters ()   the user wants the names of the Sentinels' masters */

#pragma once

#include "kg-profile.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_CONNECTION_FORM (kg_connection_form_get_type ())
G_DECLARE_FINAL_TYPE (KgConnectionForm, kg_connection_form, KG, CONNECTION_FORM, AdwBin)

/* @groups are offered beside the group's entry. */
void kg_connection_form_show (KgConnectionForm *self, KgProfile *profile, GStrv groups);

/* Fills in the secrets that have not been typed meanwhile. */
void kg_connection_form_show_secrets (KgConnectionForm *self, KgProfile *profile);

/* Shows the answers that kg_remedy_offer() has written into @profile. */
void kg_connection_form_show_remedies (KgConnectionForm *self, KgProfile *profile);

/* Fills in the only name, or lets the user choose. */
void kg_connection_form_show_masters (KgConnectionForm *self, GStrv names);

/* A new, valid profile with the id of the one shown. On failure, the row at fault has the focus.
 * With @need_master off, Sentinels need no master's name yet. */
KgProfile *kg_connection_form_read (KgConnectionForm *self, gboolean need_master, GError **error);

G_END_DECLS
