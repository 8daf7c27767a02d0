#include "process.h"

#include <signal.h>
#include <stdlib.h>
#include <uv.h>

#ifdef G_OS_WIN32

/* To libuv these are Ctrl+C, Ctrl+Break and the closing of the console. */
const int kge_stop_signals[] = { SIGINT, SIGBREAK, SIGHUP };

static UINT shell_code_page;

static void
restore_console (void)
{
  SetConsoleOutputCP (shell_code_page);
}

GStrv
kge_process_prepare (char **argv)
{
  shell_code_page = GetConsoleOutputCP ();
  if (SetConsoleOutputCP (CP_UTF8))
    atexit (restore_console);

  /* The C library's copy may be in another code page, and has had `--bind *` expanded. */
  return g_win32_get_command_line ();
}

#else

#include <sys/resource.h>

#define WANTED_FILES 65536

const int kge_stop_signals[] = { SIGINT, SIGTERM, 0 };

/* macOS refuses more than a limit of its own, whatever it gives as the maximum. */
static void
raise_file_limit (void)
{
  struct rlimit files;

  if (getrlimit (RLIMIT_NOFILE, &files) != 0)
    return;
  for (rlim_t wanted = MIN (files.rlim_max, WANTED_FILES); wanted > files.rlim_cur; wanted /= 2)
    if (setrlimit (RLIMIT_NOFILE, &(struct rlimit){ wanted, files.rlim_max }) == 0)
      return;
}

GStrv
kge_process_prepare (char **argv)
{
  signal (SIGPIPE, SIG_IGN);
  signal (SIGHUP, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
  raise_file_limit ();
  return g_strdupv (argv);
}

#endif
