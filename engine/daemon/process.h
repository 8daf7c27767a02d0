/* What a process of its own must arrange with the system, and the library may not. */

#pragma once

#include <glib.h>

#define KGE_STOP_SIGNAL_COUNT 3

/* The signals that ask the server to save and stop; an unused place is 0. */
extern const int kge_stop_signals[KGE_STOP_SIGNAL_COUNT];

/* Returns the command line as GLib and libuv take file names, for g_strfreev(). */
GStrv kge_process_prepare (char **argv);
