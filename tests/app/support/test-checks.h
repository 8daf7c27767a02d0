/* What must hold over every transport and in every topology. */

#pragma once

#include "kg-scan.h"
#include "test-node.h"

/* Opens @profile; then writes, scans, edits under WATCH, and deletes, all under "check:". */
void test_check_browse_and_edit (KgProfile *profile);

/* An open connection that has nothing to do, or waits for a reply, uses next to no processor time.
 */
void test_check_sleeps (KgProfile *profile);

/* Opening @profile fails in @stage with @code, and the message holds @words and no secret. */
GError *test_check_failure (KgProfile *profile, KgStage stage, KgErrorCode code, const char *words);
#define test_assert_fails(...) g_error_free (test_check_failure (__VA_ARGS__))

/* Opening @profile passes the stages with these labels, such as "Network, Authentication". */
void test_check_stages (KgProfile *profile, const char *labels);

/* With @profile made read-only, no way of sending lets through anything that the server flags as a
 * write, a script, or administration other than a look at it. */
void test_check_read_only (KgProfile *profile);

/* Adds the next page to the set @names. */
void test_scan_page (KgScan *scan, guint count, GHashTable *names);
void test_scan_rest (KgScan *scan, GHashTable *names);
GHashTable *test_names_new (void);

KgConnection *test_lease (KgDatabase *database, const char *key);

/* The reply to @line as by test_query_text(). */
char *test_connection_query (KgConnection *connection, const char *line);
