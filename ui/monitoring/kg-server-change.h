/* A change to a server itself: a question with fields, and then one command. If the server refuses
 * it, the question comes back with the reason and with what was typed. */

#pragma once

#include "kg-database.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_CHANGE_MAX_FIELDS 4

typedef enum
{
  KG_FIELD_TEXT,
  KG_FIELD_SECRET,
  KG_FIELD_SWITCH, /* its text is "on" or "off" */
} KgFieldKind;

typedef struct
{
  const char *title; /* must last; NULL ends the fields */
  KgFieldKind kind;
  const char *text;
} KgField;

typedef struct
{
  const char *heading;
  const char *body; /* optional */
  const char *verb;
  gboolean destructive;
  KgField fields[KG_CHANGE_MAX_FIELDS + 1];

  const char *address;    /* NULL for every primary */
  gboolean offer_cluster; /* lets the user choose between @address and every primary */

  /* Makes the command from the fields' texts and @subject, or fails with words for the user. */
  KgRequest *(*build) (gpointer parent, GStrv texts, const char *subject, GError **error);
  const char *subject;

  const char *success;            /* for the toast */
  void (*done) (gpointer parent); /* optional; only while @parent is in a window */
} KgServerChange;

/* Copies what it needs of @change. */
void kg_server_change_ask (gpointer parent, KgDatabase *database, const KgServerChange *change);

/* The `build` of a change whose @subject is the whole command, in redis-cli's quoting. */
KgRequest *
kg_server_change_parse (gpointer parent, GStrv texts, const char *subject, GError **error);

G_END_DECLS
