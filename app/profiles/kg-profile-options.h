/* A connection from the command line, in the options of Another Redis Desktop Manager. */

#pragma once

#include "kg-profile.h"

G_BEGIN_DECLS

/* For g_application_add_main_option_entries(). They include --port, an integer. */
extern const GOptionEntry kg_profile_option_entries[];

/* Returns NULL with no error if @options name no connection. Relative paths start at @folder.
 * @save tells whether --save was given. */
KgProfile *kg_profile_new_from_options (GVariantDict *options,
                                        const char *folder,
                                        gboolean *save,
                                        GError **error);

G_END_DECLS
