#include "test-process.h"

#include <glib/gstdio.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#ifdef G_OS_UNIX
#include <sys/wait.h>

void
test_process_signal (GSubprocess *process, int number)
{
  pid_t id = g_ascii_strtoll (g_subprocess_get_identifier (process), NULL, 10);
  siginfo_t info;

  g_assert_no_errno (kill (id, number));
  if (number == SIGSTOP)
    g_assert_no_errno (waitid (P_PID, id, &info, WSTOPPED | WNOWAIT));
}
#else
#include <windows.h>

NTSYSAPI LONG NTAPI NtSuspendProcess (HANDLE process);
NTSYSAPI LONG NTAPI NtResumeProcess (HANDLE process);

static HANDLE
open_process (GSubprocess *process)
{
  const char *id = g_subprocess_get_identifier (process);

  return id != NULL ? OpenProcess (PROCESS_ALL_ACCESS, FALSE, atol (id)) : NULL;
}

void
test_process_signal (GSubprocess *process, int number)
{
  HANDLE handle = open_process (process);

  if (number == SIGSTOP || number == SIGCONT)
    g_assert_cmpint (number == SIGSTOP ? NtSuspendProcess (handle) : NtResumeProcess (handle), ==,
                     0);
  else
    g_assert_true (TerminateProcess (handle, 1));
  CloseHandle (handle);
}

/* The job's handle is left for the system to close, which kills what is in the job. */
static void
tie_to_parent (GSubprocess *process)
{
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
    .BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
  };
  HANDLE job = CreateJobObjectW (NULL, NULL);
  HANDLE handle = open_process (process);

  SetInformationJobObject (job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  AssignProcessToJobObject (job, handle);
  CloseHandle (handle);
}
#endif

guint16
test_free_port (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocket) probe = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) any = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;

  g_socket_bind (probe, any, FALSE, &error);
  g_assert_no_error (error);
  bound = g_socket_get_local_address (probe, NULL);
  return g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
}

#ifdef __linux__
static void
die_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}
#endif

GSubprocess *
test_process_start (const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  GSubprocess *process;

#ifdef __linux__
  g_subprocess_launcher_set_child_setup (launcher, die_with_parent, NULL, NULL);
#endif
  process = g_subprocess_launcher_spawnv (launcher, argv, &error);
  g_assert_no_error (error);
#ifdef G_OS_WIN32
  tie_to_parent (process);
#endif
  return process;
}

gboolean
test_process_wait_for_port (GSubprocess *process, guint16 port)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", port);

  while (g_subprocess_get_identifier (process) != NULL)
    {
      g_autoptr (GSocket) probe =
          g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);

      if (g_socket_connect (probe, address, NULL, NULL))
        return TRUE;
      g_usleep (2 * G_TIME_SPAN_MILLISECOND);
    }
  return FALSE;
}

void
test_process_end (GSubprocess *process)
{
  g_subprocess_force_exit (process);
  g_subprocess_wait (process, NULL, NULL);
  g_object_unref (process);
}

TestFolder *
test_folder_new (void)
{
  g_autoptr (GError) error = NULL;
  char *path = g_dir_make_tmp ("keyglass-test-XXXXXX", &error);

  g_assert_no_error (error);
  return path;
}

void
test_folder_free (TestFolder *path)
{
  GDir *folder = g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (path, 0, NULL);

  if (folder != NULL)
    {
      for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
        test_folder_free (g_build_filename (path, name, NULL));
      g_dir_close (folder);
    }
  g_remove (path);
  g_free (path);
}
