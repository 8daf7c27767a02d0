/* Who changed which key, and when: a ring of the last `key-history` changes. */

#pragma once

#include "server/client.h"
#include "server/server.h"

/* A client as it was when it made a change; its records share it. */
typedef struct KgeAuthor
{
  guint64 id;
  char *address;
  char *name;
  char *user;
  char *library;
} KgeAuthor;

typedef struct
{
  guint64 hash; /* Of the key's name, so that a record's size is fixed. */
  gint64 time;
  const char *event;
  const char *command; /* NULL for the server's own changes, as is the next. */
  KgeAuthor *author;
  int db;
  guint8 is_in_script;
  guint8 is_whole_db;
} KgeChange;

gboolean kge_changes_apply (KgeServer *server, GError **error);
void kge_changes_stop (KgeServer *server);

/* Only while `server->history` is set. @event is static, and @name is NULL for a whole database. */
void
kge_changes_record (KgeServer *server, const KgeDb *db, const KgeSlice *name, const char *event);

/* Pointers to the key's records, oldest first; they are good until the next change. */
GPtrArray *kge_changes_of (KgeServer *server, const KgeDb *db, KgeSlice name);

void kge_author_unref (KgeAuthor *author);
