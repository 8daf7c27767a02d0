#include "process.h"

#include "keyglass-engine.h"

#include <signal.h>
#include <stdlib.h>
#include <uv.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/resource.h>
#endif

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

const int kge_stop_signals[] = { SIGINT, SIGTERM, 0 };

/* glibc sets 64 MiB of addresses aside for each thread, which could leave none for the data. */
static void
spare_address_space (void)
{
#ifdef __GLIBC__
  struct rlimit space;

  if (getrlimit (RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
    mallopt (M_ARENA_MAX, 1);
#endif
}

GStrv
kge_process_prepare (char **argv)
{
  signal (SIGPIPE, SIG_IGN);
  signal (SIGHUP, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
  kge_raise_file_limit ();
  spare_address_space ();
  return g_strdupv (argv);
}

#endif
