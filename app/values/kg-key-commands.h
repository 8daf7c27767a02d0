/* A key as the commands that make it again, with its TTLs and consumer groups: lines for redis-cli
 * or the console. It fails rather than leave out what the user may not read. */

#pragma once

#include "kg-database.h"

/* A key that takes more server memory than this is refused. */
#define KG_KEY_COMMANDS_LIMIT (16 * 1024 * 1024)

void kg_key_commands_async (KgDatabase *database,
                            GBytes *key,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
char *kg_key_commands_finish (GAsyncResult *result, GError **error);
