/* A Redis-compatible server that runs on a thread of its own inside the caller's process.
 *
 * Any number of servers may run at once. The engine installs no signal handlers, so on Unix the
 * host must ignore SIGPIPE (GIO does so when it first makes a socket). Data goes in and out over
 * the server's sockets only. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define KGE_ERROR (kge_error_quark ())

typedef enum
{
  KGE_ERROR_CONFIG,           /* An unknown directive or a bad value. */
  KGE_ERROR_ADDRESS_IN_USE,   /* Another program listens on the port. */
  KGE_ERROR_LISTEN,           /* Any other failure to listen. */
  KGE_ERROR_FOLDER_LOCKED,    /* Another server uses the data folder. */
  KGE_ERROR_DAMAGED_DATA,     /* The message names the file, the offset and the cause. */
  KGE_ERROR_UNSUPPORTED_DATA, /* A module value or an array; see `rdb-skip-unsupported`. */
  KGE_ERROR_IO,
  KGE_ERROR_SCRIPT,
} KgeError;

typedef enum
{
  KGE_LOG_DEBUG,
  KGE_LOG_VERBOSE,
  KGE_LOG_NOTICE,
  KGE_LOG_WARNING,
} KgeLogLevel;

GQuark kge_error_quark (void);

/* Settings, under the names that redis.conf gives them. */
typedef struct KgeConfig KgeConfig;

KgeConfig *kge_config_new (void);
void kge_config_free (KgeConfig *config);

/* Sets one directive; @value is written as for CONFIG SET. */
gboolean kge_config_set (KgeConfig *config, const char *name, const char *value, GError **error);

/* Returns the value as CONFIG GET gives it, or NULL for an unknown name. Free with g_free(). */
char *kge_config_get (const KgeConfig *config, const char *name);

/* Applies a redis.conf. An error names the file, the line and the cause. */
gboolean kge_config_load_file (KgeConfig *config, const char *path, GError **error);

/* The same for a file that belongs to another server, perhaps on another machine. Its `dir`,
 * `logfile`, `pidfile` and `unixsocket` are ignored, and CONFIG REWRITE leaves it alone. */
gboolean kge_config_borrow_file (KgeConfig *config, const char *path, GError **error);

/* Applies redis-server's command line, without the program's name: `[FILE] [--name value ...]`. */
gboolean kge_config_load_arguments (KgeConfig *config, const char *const *args, GError **error);

/* Both functions are optional, and both are called on the server's own threads. */
typedef struct
{
  void (*log) (KgeLogLevel level, const char *message, gpointer user_data);

  /* A client's SHUTDOWN has ended the server. Its owner must still call kge_server_free(). */
  void (*stopped) (gpointer user_data);

  gpointer user_data;
} KgeObserver;

typedef struct KgeServer KgeServer;

/* Takes @config, listens and loads the stored data. It blocks until the server answers clients or
 * has failed, so a program with a window calls it on a worker. `port auto` takes any free port. */
KgeServer *kge_server_start (KgeConfig *config, const KgeObserver *observer, GError **error);

/* Lets the whole process open as many files as the system allows, up to 65,536. Each client takes
 * one, and the usual limit is 1,024 or 256. */
void kge_raise_file_limit (void);

/* The TCP port, or 0 if the server listens on a Unix socket only. */
guint16 kge_server_get_port (KgeServer *server);

/* Saves as SHUTDOWN does, and blocks until the server has ended. If the data cannot be saved it
 * fails, and the server keeps running. */
gboolean kge_server_stop (KgeServer *server, GError **error);

/* Ends the server, if it still runs, without a final snapshot, and frees all that it holds. */
void kge_server_free (KgeServer *server);

/* The lock that a server holds on the folder where it stores data. While a program has it, no
 * server in any process uses that folder, so its files can be moved or deleted. */
typedef struct KgeFolderLock KgeFolderLock;

/* Does not wait: a folder in use is KGE_ERROR_FOLDER_LOCKED. */
KgeFolderLock *kge_folder_lock_take (const char *folder, GError **error);
void kge_folder_lock_free (KgeFolderLock *lock);

/* The two above wait for a running command, however long it takes. After this they wait only so
 * long, or with 0 again for good: stopping then fails, and freeing leaves the server to end by
 * itself when the command does. It holds its port and folder until then, and calls the observer no
 * more. */
void kge_server_set_patience (KgeServer *server, guint milliseconds);

/* What a console shows about one command. The strings are static. */
typedef struct
{
  const char *container; /* "config" for CONFIG GET; otherwise NULL. */
  const char *name;      /* In lower case. */
  const char *syntax;    /* The arguments after the name, such as "key value [NX|XX]". */
  const char *summary;
  const char *group;
  int first_key; /* The index of the first key among the words, or 0. */
} KgeCommandHelp;

/* Returns an array of KgeCommandHelp for every command and subcommand. */
GArray *kge_list_command_help (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgeConfig, kge_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgeFolderLock, kge_folder_lock_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgeServer, kge_server_free)

G_END_DECLS
