#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define KG_CODEC_ERROR (kg_codec_error_quark ())

typedef enum
{
  KG_CODEC_ERROR_INVALID,   /* the bytes or the typed text do not follow the format */
  KG_CODEC_ERROR_LIMIT,     /* they pass a stated limit of size, depth or time */
  KG_CODEC_ERROR_READ_ONLY, /* the edit cannot be written back faithfully */
} KgCodecError;

GQuark kg_codec_error_quark (void);

G_END_DECLS
