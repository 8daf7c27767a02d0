#pragma once

#include "base/slice.h"

/* Continues @crc, which starts at 0, over @bytes: CRC-64/Jones, as RDB files and DUMP use it. */
guint64 kge_crc64 (guint64 crc, KgeSlice bytes);
