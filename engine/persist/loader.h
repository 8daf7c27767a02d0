/* Reads an RDB file into a data set of its own, a slice at a time. The server goes on with its old
 * data until the new is installed, so a file that turns out damaged changes nothing. */

#pragma once

#include "persist/file.h"
#include "server/server.h"

typedef struct KgeLoader KgeLoader;

typedef struct
{
  guint version;
  int stream_db; /* Where a primary's commands start. */
  guint64 size;  /* An old AOF has commands after this. */
  guint64 keys;
  guint64 expired_keys;
} KgeLoadReport;

gboolean kge_rdb_has_signature (KgeSlice start);

/* The value of an AUX record at the head of @file, or NULL. Free with g_free(). */
char *kge_rdb_find_aux (KgeFile *file, const char *name);

/* Expired keys must stay if commands that knew them may follow. No snapshot may start while the
 * loader lives, since its entries would miss the change of epoch. */
KgeLoader *kge_loader_new (KgeServer *server, KgeFile *file, gboolean drop_expired);
void kge_loader_free (KgeLoader *loader);

/* Returns TRUE once the file has been read, or has failed. */
gboolean kge_loader_continue (KgeLoader *loader);

/* Reads whatever is left, and gives the outcome. */
gboolean kge_loader_finish (KgeLoader *loader, KgeLoadReport *report, GError **error);

/* Replaces all of the server's keys and function libraries. */
void kge_loader_install (KgeLoader *loader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgeLoader, kge_loader_free)
