#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Quits @application on SIGINT, SIGTERM and SIGHUP. */
void kg_signals_attach (GApplication *application);

G_END_DECLS
