/* Why talking to a server failed. Messages are translated, fit to show, and hold no secret.
 * Cancellation is G_IO_ERROR_CANCELLED, as everywhere. */

#pragma once

#include "kg-profile.h"

#define KG_ERROR (kg_error_quark ())

typedef enum
{
  /* Reaching the server. */
  KG_ERROR_FAILED,
  KG_ERROR_UNKNOWN_HOST,
  KG_ERROR_REFUSED,
  KG_ERROR_TIMED_OUT,
  KG_ERROR_PROTOCOL,          /* What answers is not Redis, or sent something unreadable. */
  KG_ERROR_UNTRUSTED,         /* An unknown certificate or host key; see kg_error_get_identity(). */
  KG_ERROR_IDENTITY_CHANGED,  /* Not the certificate or host key that was trusted. It blocks. */
  KG_ERROR_UNREACHABLE_NODES, /* See kg_error_get_addresses(); an address map mends it. */

  /* A secret is missing or wrong. */
  KG_ERROR_PASSWORD,
  KG_ERROR_SENTINEL_PASSWORD,
  KG_ERROR_PROXY_PASSWORD,
  KG_ERROR_SSH_PASSWORD,
  KG_ERROR_SSH_PASSPHRASE,

  /* The connection ended. */
  KG_ERROR_LOST,            /* Nothing was changed: the request was unsent, or only read. */
  KG_ERROR_UNKNOWN_OUTCOME, /* A write was sent and not answered. It is never sent again. */

  /* Keyglass refused to send the request. */
  KG_ERROR_READ_ONLY,
  KG_ERROR_INVALID,

  /* The server answered with an error. */
  KG_ERROR_SERVER,
  KG_ERROR_WRONG_TYPE,
  KG_ERROR_UNAVAILABLE, /* The command is unknown, disabled, or forbidden to this user. */
} KgErrorCode;

/* The steps of opening a session, in their order. A profile skips those that it does not use. */
typedef enum
{
  KG_STAGE_NONE,
  KG_STAGE_NAME,
  KG_STAGE_TCP, /* Includes the proxy, and stands for a Unix socket too. */
  KG_STAGE_SSH,
  KG_STAGE_TLS,
  KG_STAGE_AUTH,
  KG_STAGE_TOPOLOGY,
} KgStage;

/* Who answered. The first four fields are the arguments of kg_profile_set_fingerprint(). */
typedef struct
{
  KgTrust kind;
  char *host;
  int port;
  char *fingerprint; /* "SHA256:…" */
  char *description; /* The key's type, or the certificate's subject, issuer and faults. */
} KgIdentity;

GQuark kg_error_quark (void);

/* These take an error of any domain, and return KG_STAGE_NONE or NULL where it does not say. */
KgStage kg_error_get_stage (const GError *error);
const KgIdentity *kg_error_get_identity (const GError *error);
const char *const *kg_error_get_addresses (const GError *error);

/* A translated name, such as "Authentication". */
const char *kg_stage_get_label (KgStage stage);
