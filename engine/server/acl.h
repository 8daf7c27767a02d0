/* Users and what they may do. */

#pragma once

#include "server/client.h"
#include "server/user.h"

typedef enum
{
  KGE_DENIED_AUTH,
  KGE_DENIED_COMMAND,
  KGE_DENIED_KEY,
  KGE_DENIED_CHANNEL,
} KgeDenial;

typedef struct
{
  guint64 id;
  guint64 count; /* Like denials within a minute share an entry. */
  KgeDenial denial;
  const char *context;
  char *object;
  char *user;
  char *client;
  gint64 created_at;
  gint64 updated_at;
} KgeDenialRecord;

typedef struct KgeAcl
{
  GTree *users; /* By name. */
  KgeUser *default_user;
  KgeUser *nobody; /* May do nothing; for the last moments of a deleted user's clients. */
  GQueue log;      /* Newest first. */
  guint64 next_record_id;
} KgeAcl;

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

/* As the former, for any user; it also gives away which key or channel is at fault. */
char *kge_acl_explain (const KgeUser *user, KgeCommandSlot *slot, int argc, const KgeSlice *argv);

/* Whether the caller may read every key, as SORT's BY and GET patterns need. */
gboolean kge_call_reads_all_keys (const KgeCall *call);

/* Creates or changes a user, wholly or not at all. */
gboolean
kge_acl_set_user (KgeServer *server, const char *name, const char *const *rules, GError **error);

/* Also closes the user's clients. */
gboolean kge_acl_delete_user (KgeServer *server, const char *name);

/* A line for each user, as an ACL file has them. */
GStrv kge_acl_list_users (KgeServer *server);

/* The same for redis.conf: without the default user, if `requirepass` alone describes it. */
GStrv kge_acl_list_changed_users (KgeServer *server);

gboolean kge_acl_save_file (KgeServer *server, GError **error);

/* Replaces all users by those of `aclfile`, wholly or not at all. */
gboolean kge_acl_load_file (KgeServer *server, GError **error);

void kge_acl_trim_log (KgeServer *server, gsize length);
