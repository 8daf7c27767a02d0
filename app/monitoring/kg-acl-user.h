/* A line of ACL LIST, and the command that changes that user. */

#pragma once

#include "kg-request.h"

G_BEGIN_DECLS

typedef struct
{
  char *name;
  gboolean enabled;
  gboolean needs_no_password;
  guint n_passwords;
  char *rules; /* keys, channels and commands; never a password's hash */
} KgAclUser;

/* NULL if @line describes no user. */
KgAclUser *kg_acl_user_parse (const char *line);
void kg_acl_user_free (KgAclUser *self);

/* ACL SETUSER, after which the user has exactly @rules. @old is NULL for a new user. An empty
 * @password leaves the passwords as they are. */
KgRequest *kg_acl_user_new_change (const KgAclUser *old,
                                   const char *name,
                                   gboolean enabled,
                                   const char *password,
                                   const char *rules);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgAclUser, kg_acl_user_free)

G_END_DECLS
