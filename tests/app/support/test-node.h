/* Talking to one server behind the session's back, and running the tools that set servers up. */

#pragma once

#include "test-session.h"

/* The reply of 127.0.0.1:@port to the line, as by test_reply_format(). It blocks, follows no
 * redirection, and signs in with @password unless that is NULL. */
char *test_node_ask (guint16 port, const char *password, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* The same, aborting on an error reply. */
void test_node_tell (guint16 port, const char *password, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

gboolean test_node_says (guint16 port, const char *password, const char *line, const char *words);

/* Runs a shell command in @folder, and returns its output without the blanks around it. */
char *test_shell (const char *folder, const char *format, ...) G_GNUC_PRINTF (2, 3);
#define test_shell_run(...) g_free (test_shell (__VA_ARGS__))

void test_write_file (const char *folder, const char *name, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Makes a new folder the home, and "agent" in it the SSH agent's socket, so that the user's own
 * keys and settings play no part. Call it first in main(). */
TestFolder *test_home_new (void);

/* `redis-server`, then the programs in KEYGLASS_PEERS. */
GStrv test_list_peers (void);
TestRedis *test_peer_start (const char *program, const char *options);

/* Fills @folder with ca.pem, and with NAME.pem and NAME.key for each of: "server", for 127.0.0.1
 * and redis.test; "named", for redis.test alone; "client"; and "stranger", which signed itself. */
void test_make_certificates (const char *folder);

/* Options that make a server speak TLS on @port with certificate @name from @folder. */
char *test_tls_options (const char *folder, const char *name, guint16 port);

/* Turns TLS on, with the CA and the client certificate from @folder. */
void test_profile_use_tls (KgProfile *profile, const char *folder);
