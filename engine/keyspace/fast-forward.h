#pragma once

#include "commands/command.h"

/* Brings every deadline of every database @milliseconds nearer, and expires what then is due, the
 * earliest first. It propagates as plain commands. Returns the number of keys that expired. */
gint64 kge_fast_forward (KgeCall *call, gint64 milliseconds);
