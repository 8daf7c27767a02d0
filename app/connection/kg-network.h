/* Plain sockets: TCP, directly or through the profile's proxy, and Unix. These calls block. */

#pragma once

#include "kg-journal.h"

GSocketConnection *kg_network_connect (KgProfile *profile,
                                       const char *host,
                                       int port,
                                       KgJournal *journal,
                                       GCancellable *cancellable,
                                       GError **error);
GSocketConnection *kg_network_connect_unix (KgProfile *profile,
                                            KgJournal *journal,
                                            GCancellable *cancellable,
                                            GError **error);

/* A path from a profile, with a leading "~" replaced by the home folder. */
char *kg_expand_home (const char *path);

/* Sets @text to @inline_text or else to the file's contents; it stays NULL without either. */
gboolean kg_read_credential (const char *inline_text,
                             const char *file,
                             KgStage stage,
                             char **text,
                             GError **error);
