/* Real servers as children of a test: free ports, scratch folders and clean ends. */

#pragma once

#include <gio/gio.h>
#include <signal.h>

/* Windows has no such signals. test_process_signal() does their work there, and any other kills. */
#ifdef G_OS_WIN32
#define SIGCONT 18
#define SIGSTOP 19
#endif

/* A loopback port that nothing listened on a moment ago. */
guint16 test_free_port (void);

/* Starts a silent child that dies with the test, even when an assertion aborts it. */
GSubprocess *test_process_start (const char *const *argv);

/* Blocks until @port accepts connections. Returns FALSE if @process ends first. */
gboolean test_process_wait_for_port (GSubprocess *process, guint16 port);

/* Unlike g_subprocess_send_signal(), which leaves it to another thread, this has sent the signal
 * when it returns, and a stopped child does no more. */
void test_process_signal (GSubprocess *process, int number);

/* Kills the child, waits for it and drops the reference. */
void test_process_end (GSubprocess *process);

/* A new private folder; test_folder_free() removes it with all that it holds. */
typedef char TestFolder;

TestFolder *test_folder_new (void);
void test_folder_free (TestFolder *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestFolder, test_folder_free)
