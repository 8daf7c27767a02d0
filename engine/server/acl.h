/* Users and what they may do. */

#pragma once

#include "server/client.h"

typedef enum
{
  KGE_DENIED_AUTH,
  KGE_DENIED_COMMAND,
  KGE_DENIED_KEY,
  KGE_DENIED_CHANNEL,
} KgeDenial;

gboolean kge_acl_start (KgeServer *server, GError **error);
void kge_acl_stop (KgeServer *server);

/* Gives a new or reset client the default user. */
void kge_acl_greet (KgeClient *client);

/* Logs the client in, or replies with the error and returns FALSE. */
gboolean kge_acl_authenticate (KgeCall *call, KgeSlice name, KgeSlice password);

/* Whether the default user is open to anyone. */
gboolean kge_acl_needs_no_password (KgeServer *server);

/* Makes `requirepass` the default user's password. */
gboolean kge_acl_apply_requirepass (KgeServer *server, GError **error);

/* Returns NULL if the client's user may make @call. Otherwise returns the reason, without an error
 * code, for g_free(); with @record the denial also goes to ACL LOG. */
char *kge_acl_check (KgeCall *call, KgeCommandSlot *slot, gboolean record);

/* Whether @user may read every key, as SORT's BY and GET patterns need. */
gboolean kge_user_reads_all_keys (const KgeUser *user);

const char *kge_user_name (const KgeUser *user);
