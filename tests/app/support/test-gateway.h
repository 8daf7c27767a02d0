/* Real servers that stand between a user and Redis: OpenSSH's sshd, and proxies. */

#pragma once

#include "test-node.h"

#define TEST_SSH_USER "tester"
#define TEST_SSH_PASSWORD "open sesame"

typedef struct
{
  guint16 port;
  TestFolder *folder;
  GSubprocess *process;
  char *fingerprint; /* Of an sshd's host key. */
} TestGateway;

/* Its folder holds host_key.pub, the private "user_key" that authorized_keys lists, and "log". The
 * user exists for this sshd alone. @options are further lines of its configuration. */
TestGateway *test_sshd_start (const char *options);

/* Goes through @sshd with its user's key, and trusts its host key. */
void test_profile_use_sshd (KgProfile *profile, TestGateway *sshd);

gboolean test_sshd_has_forwarded_to (TestGateway *sshd, guint16 port);
guint test_sshd_count_logins (TestGateway *sshd);

/* @user may be NULL, for a proxy that asks for none. */
TestGateway *test_proxy_start (KgProxy kind, guint16 port, const char *user, const char *password);
void test_profile_use_proxy (KgProfile *profile, KgProxy kind, TestGateway *proxy);

void test_gateway_free (TestGateway *gateway);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestGateway, test_gateway_free)
