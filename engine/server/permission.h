/* Whether a user's selectors allow a call. */

#pragma once

#include "server/acl.h"
#include "server/user.h"

typedef struct
{
  KgeDenial denial;
  int index; /* Of the key or channel at fault. */
} KgeObjection;

gboolean kge_user_may_call (const KgeUser *user,
                            const KgeCommandSlot *slot,
                            int argc,
                            const KgeSlice *argv,
                            KgeObjection *objection);

gboolean kge_user_may_hear (const KgeUser *user, KgeChannelKind kind, KgeSlice name);
