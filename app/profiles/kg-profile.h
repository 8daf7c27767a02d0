/* Everything needed to reach one server, Cluster or Sentinel group.
 *
 * The settings are plain fields. Whoever makes or copies a profile fills them in; once it is handed
 * to a store or a session nobody changes it, so any thread may read it. To edit one, copy it.
 * A text setting that is not set is NULL, never empty; `separator` is the one exception. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define KG_DEFAULT_PORT 6379
#define KG_DEFAULT_SENTINEL_PORT 26379

#define KG_PROFILE_ERROR (kg_profile_error_quark ())

typedef enum
{
  KG_PROFILE_ERROR_INVALID,
  KG_PROFILE_ERROR_DAMAGED,
  KG_PROFILE_ERROR_TOO_NEW,
} KgProfileError;

typedef enum
{
  KG_SECRET_PASSWORD, /* of the data nodes, in every topology */
  KG_SECRET_SENTINEL_PASSWORD,
  KG_SECRET_TLS_KEY, /* PEM text, in place of tls_key_file */
  KG_SECRET_SSH_PASSWORD,
  KG_SECRET_SSH_KEY, /* the key's text, in place of ssh_key_file */
  KG_SECRET_SSH_PASSPHRASE,
  KG_SECRET_PROXY_PASSWORD,
  KG_N_SECRETS,
} KgSecret;

typedef enum
{
  KG_SSH_AUTH_AGENT, /* the agent, then the keys that ~/.ssh/config or the defaults name */
  KG_SSH_AUTH_KEY,
  KG_SSH_AUTH_PASSWORD,
} KgSshAuth;

typedef enum
{
  KG_PROXY_NONE,
  KG_PROXY_SYSTEM,
  KG_PROXY_SOCKS5,
  KG_PROXY_HTTP,
} KgProxy;

typedef enum
{
  KG_COLOR_NONE,
  KG_COLOR_RED,
  KG_COLOR_ORANGE,
  KG_COLOR_YELLOW,
  KG_COLOR_GREEN,
  KG_COLOR_BLUE,
  KG_COLOR_PURPLE,
  KG_N_COLORS,
} KgColor;

typedef enum
{
  KG_TRUST_TLS,
  KG_TRUST_SSH,
} KgTrust;

#define KG_TYPE_PROFILE (kg_profile_get_type ())
G_DECLARE_FINAL_TYPE (KgProfile, kg_profile, KG, PROFILE, GObject)

struct _KgProfile
{
  GObject parent_instance;

  char *id; /* a UUID, kept across edits */
  char *name;
  char *group;
  KgColor color;
  char *separator; /* ":" unless changed; "" means that keys form no tree */
  gboolean read_only;
  gboolean production;

  char *host; /* an IPv6 address has no brackets; with a Sentinel group, the first Sentinel */
  int port;
  char *socket_path; /* when set, host and port are unused */
  char **seeds;      /* further Sentinels or Cluster nodes, as "host:port"; may be NULL */
  char *username;    /* of the data nodes */
  int database;
  int timeout; /* seconds to connect, and of silence before a server counts as hung */

  char *sentinel_master; /* when set, host and seeds are Sentinels */
  char *sentinel_username;

  gboolean tls;
  char *tls_server_name;
  char *tls_ca_file;
  char *tls_ca_text; /* PEM, in place of the file */
  char *tls_certificate_file;
  char *tls_certificate_text;
  char *tls_key_file;

  char *ssh_host; /* when set, SSH is on; may be an alias from ~/.ssh/config */
  int ssh_port;   /* 0 leaves it to ~/.ssh/config, or 22 */
  char *ssh_username;
  KgSshAuth ssh_auth;
  char *ssh_key_file;
  char *ssh_jump_hosts; /* as OpenSSH's ProxyJump: "[user@]host[:port],..." */

  KgProxy proxy;
  char *proxy_host;
  int proxy_port;
  char *proxy_username;

  /* Tables from string to string, which own both and are never NULL. */
  GHashTable *address_map;      /* announced "host:port" or "host" -> the one to dial */
  GHashTable *renamed_commands; /* upper-case usual name -> the server's name for it */
  GHashTable *database_aliases; /* decimal number -> label */
  GHashTable *fingerprints;     /* use kg_profile_get_fingerprint() */

  /* Secrets live in memory only. A profile fresh from the store has their bits and no values. */
  char *secrets[KG_N_SECRETS];
  guint secrets_used; /* bit (1 << KgSecret) for each one that the profile needs */
};

GQuark kg_profile_error_quark (void);

/* 127.0.0.1:6379 with a new id. */
KgProfile *kg_profile_new (void);
/* Keeps the id and the secrets. */
KgProfile *kg_profile_copy (KgProfile *self);

/* Replaces a text setting, such as &profile->host, with a copy of `text`; empty becomes NULL. */
void kg_profile_set_text (char **setting, const char *text);
/* Sets the text, number or flag that has this field name, or the secret with this name, from what
 * a person typed. Spaces around anything but a secret are dropped, and blank text changes nothing.
 */
gboolean
kg_profile_parse_setting (KgProfile *self, const char *name, const char *text, GError **error);
/* The inverse, for all but flags; "" for what is not set. */
char *kg_profile_dup_setting (KgProfile *self, const char *name);
/* Sets the host, the port and the seeds from addresses with commas or spaces between them. */
gboolean
kg_profile_set_addresses (KgProfile *self, const char *text, int default_port, GError **error);
/* Sets the value and its bit; NULL or empty clears both. */
void kg_profile_set_secret (KgProfile *self, KgSecret secret, const char *value);
gboolean kg_profile_uses_secret (KgProfile *self, KgSecret secret);
/* "password", "ssh-key" and so on, as files and the keyring name it. */
const char *kg_secret_get_name (KgSecret secret);
/* The inverse; KG_N_SECRETS for any other name. */
KgSecret kg_secret_from_name (const char *name);
/* "red" and so on; "none" for KG_COLOR_NONE. */
const char *kg_color_get_name (KgColor color);

/* The fingerprint that the user accepted for a server, or NULL. */
const char *kg_profile_get_fingerprint (KgProfile *self, KgTrust kind, const char *host, int port);
void kg_profile_set_fingerprint (KgProfile *self,
                                 KgTrust kind,
                                 const char *host,
                                 int port,
                                 const char *fingerprint);

/* NULL when the database has no alias. */
const char *kg_profile_get_database_alias (KgProfile *self, int database);

/* "host:port", "[::1]:port" or the socket's path. */
char *kg_profile_dup_address (KgProfile *self);
/* The name, or else the address. */
char *kg_profile_dup_title (KgProfile *self);

/* Fails, naming the setting, when the profile could not be used to connect. */
gboolean kg_profile_validate (KgProfile *self, GError **error);
/* Whether both lead to the same database as the same user, by the same route. */
gboolean kg_profile_has_same_target (KgProfile *self, KgProfile *other);

/* Reads redis://, rediss://, valkey://, valkeys://, unix:// and redis-sentinel:// URLs. An error
 * never quotes the URL, which may hold a password. */
KgProfile *kg_profile_new_from_url (const char *url, GError **error);

/* Adds the entries of one of a profile's tables to another. */
void kg_profile_table_merge (GHashTable *table, GHashTable *additions);

/* Splits "host", "host:port", "[::1]:port" or "::1". */
gboolean
kg_address_parse (const char *text, int default_port, char **host, int *port, GError **error);
char *kg_address_format (const char *host, int port);

G_END_DECLS
