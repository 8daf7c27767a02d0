/* Function libraries as persistence sees them: each is its source text, shebang included. */

#pragma once

#include "server/server.h"

typedef struct KgeLibraries KgeLibraries;

/* An empty set, to be filled while the server's own stays in use. */
KgeLibraries *kge_libraries_new (KgeServer *server);
void kge_libraries_free (KgeLibraries *libraries);

/* Compiles and registers a library. The message of @error is fit to follow "ERR ". */
gboolean
kge_libraries_add (KgeLibraries *libraries, KgeSlice code, gboolean replace, GError **error);

/* The server's own set. */
KgeLibraries *kge_libraries_of (KgeServer *server);

/* Makes @libraries the server's own set, and frees the former. */
void kge_libraries_install (KgeLibraries *libraries);

/* The libraries' sources as GBytes, by name. Any thread may use them; unref the array. */
GPtrArray *kge_libraries_get_sources (const KgeLibraries *libraries);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgeLibraries, kge_libraries_free)
