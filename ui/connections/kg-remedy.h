/* The questions that can turn a failure to connect into a success. Each writes its answer into
 * @profile, which must be the caller's own copy. */

#pragma once

#include "kg-profile.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef enum
{
  KG_REMEDY_DECLINED,
  KG_REMEDY_APPLIED,
  KG_REMEDY_APPLIED_TO_KEEP, /* a secret that the user wants in the keyring */
} KgRemedyOutcome;

typedef void (*KgRemedyFunc) (KgRemedyOutcome outcome, gpointer user_data);

/* The secret that @error says is missing or wrong, or KG_N_SECRETS. */
KgSecret kg_remedy_get_secret (const GError *error);

/* @reason, why the last one failed, may be NULL. An empty answer means that none is needed. */
void kg_remedy_ask_secret (GtkWidget *parent,
                           KgProfile *profile,
                           KgSecret secret,
                           const char *reason,
                           gboolean offer_keyring,
                           KgRemedyFunc callback,
                           gpointer user_data);

/* Asks about an unknown fingerprint or unreachable nodes, or warns of a changed fingerprint. For
 * any other error it returns FALSE, and @callback is not called. */
gboolean kg_remedy_offer (GtkWidget *parent,
                          KgProfile *profile,
                          const GError *error,
                          KgRemedyFunc callback,
                          gpointer user_data);

/* Saves secrets as kg_keyring_save_async() does, and tells the user if the keyring fails. */
void kg_remedy_keep_secrets (GtkWidget *parent, KgProfile *profile, KgProfile *previous);

G_END_DECLS
