/* What the two files of geographic commands share. */

#pragma once

#include "commands/zset.h"
#include "types/geo.h"

/* Reads a longitude and the latitude after it. */
gboolean kge_argument_point (KgeCall *call, int index, KgePoint *point);

/* Reads the name of a unit, and gives its length in metres. */
gboolean kge_argument_unit (KgeCall *call, int index, double *metres);

void kge_reply_point (KgeCall *call, KgePoint point);
void kge_reply_distance (KgeCall *call, double distance);
