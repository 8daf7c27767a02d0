/* WATCH. A database's `watchers` maps each watched name to the clients that watch it. */

#pragma once

#include "server/client.h"

void kge_watch_add (KgeClient *client, KgeSlice name);
void kge_watch_clear (KgeClient *client);

/* Whether no watched key has changed or fallen due since it was watched. */
gboolean kge_watch_holds (KgeClient *client);

void kge_watch_key_changed (KgeDb *db, KgeSlice name);

/* Before @db's store gives way to @next. */
void kge_watch_store_changed (KgeDb *db, const KgeStore *next);
