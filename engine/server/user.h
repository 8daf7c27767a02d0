/* A user: its passwords, and selectors of which any one may allow a call. */

#pragma once

#include "server/registry.h"

typedef enum
{
  KGE_MAY_READ = 1 << 0,
  KGE_MAY_WRITE = 1 << 1,
  KGE_MAY_ALL = KGE_MAY_READ | KGE_MAY_WRITE,
} KgeKeyRights;

typedef struct
{
  char *pattern;
  KgeKeyRights rights;
} KgeKeyPattern;

typedef struct
{
  gboolean starts_open;     /* The rules below follow +@all, and not -@all. */
  GPtrArray *command_rules; /* Such as "-@write" or "+config|get"; the last that matches decides. */
  guint64 commands[KGE_MAX_COMMANDS / 64]; /* What they come to, by slot. */
  gboolean has_first_arguments;            /* Some rule is like "+select|0". */
  gboolean all_keys;
  GArray *keys;
  gboolean all_channels;
  GPtrArray *channels;
} KgeSelector;

typedef struct KgeUser
{
  gboolean is_unrestricted;
  gboolean is_enabled;
  gboolean needs_no_password;
  gboolean skips_sanitizing;
  gboolean gets_all_channels; /* After `reset`, and in a new selector. */
  char *name;
  GPtrArray *passwords; /* SHA-256, in hexadecimal. */
  GPtrArray *selectors; /* The first is the user's own; the others were in parentheses. */
} KgeUser;

KgeUser *kge_user_new (const char *name, gboolean gets_all_channels);
KgeUser *kge_user_copy (const KgeUser *user, KgeRegistry *registry);
void kge_user_free (KgeUser *user);

/* Applies ACL rules. Without a @registry, the names of commands are not checked. After a failure
 * the user is half changed. */
gboolean kge_user_apply_words (KgeUser *user,
                               KgeRegistry *registry,
                               const char *const *words,
                               GError **error);

/* The rules that make the user, as ACL LIST gives them after the name. */
GStrv kge_user_describe (const KgeUser *user);

/* Parts of the former, for g_free(). */
char *kge_selector_describe_commands (const KgeSelector *selector);
char *kge_selector_describe_keys (const KgeSelector *selector);
char *kge_selector_describe_channels (const KgeSelector *selector);

/* In the order of KgeAclCategory's bits, between spaces. */
#define KGE_ACL_CATEGORY_NAMES                                                                     \
  "keyspace read write set sortedset list hash string bitmap hyperloglog geo stream pubsub admin " \
  "fast slow blocking dangerous connection transaction scripting"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgeUser, kge_user_free)
