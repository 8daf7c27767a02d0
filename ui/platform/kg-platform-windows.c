/* GLib and GTK find their modules and data beside their DLLs, wherever the folder is. */

#include "platform/kg-platform.h"

#include <io.h>
#include <windows.h>

static GApplication *attached;

static void
send_to_console (FILE *stream, int descriptor)
{
  /* One that was redirected has a file already. GLib writes to descriptors as well as streams. */
  if (_fileno (stream) < 0 && freopen ("CONOUT$", "w", stream) != NULL)
    _dup2 (_fileno (stream), descriptor);
}

/* A program with windows has no console, so --help and errors use that of whoever started it. */
void
kg_platform_start (void)
{
  if (!AttachConsole (ATTACH_PARENT_PROCESS))
    return;
  send_to_console (stdout, 1);
  send_to_console (stderr, 2);
}

char *
kg_platform_dup_locale_folder (void)
{
  g_autofree char *prefix = g_win32_get_package_installation_directory_of_module (NULL);

  return prefix != NULL ? g_build_filename (prefix, "share", "locale", NULL) : NULL;
}

static void
quit (gpointer application)
{
  g_application_quit (application);
}

/* Ctrl+C, or that console closes. Windows calls this on a thread of its own, and after the latter
 * ends the process as soon as it returns. */
static BOOL WINAPI
console_cb (DWORD event)
{
  g_idle_add_once (quit, attached);
  if (event == CTRL_CLOSE_EVENT)
    Sleep (INFINITE);
  return TRUE;
}

void
kg_platform_attach (GtkApplication *application)
{
  attached = g_object_ref (G_APPLICATION (application));
  SetConsoleCtrlHandler (console_cb, TRUE);
}
