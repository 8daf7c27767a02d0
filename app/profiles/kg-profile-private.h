/* The one table of a profile's settings, which drives copying, freeing and the stored format. */
#pragma once

#include "kg-profile.h"

G_BEGIN_DECLS

typedef enum
{
  KG_SETTING_TEXT,
  KG_SETTING_NUMBER,
  KG_SETTING_FLAG,
  KG_SETTING_CHOICE,
  KG_SETTING_LIST,
  KG_SETTING_TABLE,
} KgSettingKind;

typedef struct
{
  const char *name;
  KgSettingKind kind;
  glong offset;
  const char *const *choices;
} KgSetting;

/* Ends with a NULL name. */
extern const KgSetting kg_profile_settings[];

#define KG_SETTING_OF(type, profile, setting) G_STRUCT_MEMBER (type, profile, (setting)->offset)

/* Chooses the way to sign in to SSH from the key or password that is set. */
void kg_profile_infer_ssh_auth (KgProfile *self);

/* A copy without the spaces around it, invisible ones included. */
char *kg_trim (const char *text);

/* Reads true, yes, on or 1, and their opposites. */
gboolean kg_parse_flag (const char *text, gboolean *flag, GError **error);

G_END_DECLS
