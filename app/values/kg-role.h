/* The part that a key plays for Redisson or Spring, told from its name and its first rows. */

#pragma once

#include "kg-element.h"

typedef struct
{
  const char *label; /* Translated. */
  char *text;        /* Or, if NULL, the time. */
  gint64 time;       /* Unix milliseconds. */
} KgFact;

/* An empty array of KgFact. */
GArray *kg_facts_new (void);
/* Takes @text. */
void kg_facts_add_text (GArray *facts, const char *label, char *text);

typedef enum
{
  KG_WRAPPING_NONE,
  KG_WRAPPING_CACHE_VALUE,  /* Before each value: an idle time and a length. */
  KG_WRAPPING_QUEUED_VALUE, /* Before each member or item: a random ID and a length. */
  KG_WRAPPING_PERMITS,      /* Each member is a random ID and a count. */
} KgWrapping;

/* The texts are untranslated; a NULL heading leaves the type's own. */
typedef struct
{
  const char *title;
  const char *name_heading;
  const char *value_heading;
  KgWrapping wrapping;
  gboolean fixed_names; /* Other keys hold the same bytes, so changing them here would break it. */
  void (*describe) (KgKey *key, GListModel *rows, GArray *facts);
} KgRole;

/* @rows holds KgElement, and is NULL for a string. The result is NULL for an ordinary key. */
const KgRole *kg_role_recognise (KgKind kind, GBytes *key, GPtrArray *rows);

/* All that follow take a NULL @role too. */

/* An array of KgFact. */
GArray *kg_role_describe (const KgRole *role, KgKey *key, GListModel *rows);

/* The size of Redisson's header, or 0, in a value of @size bytes of which @start has @held. */
gsize kg_role_measure_header (const KgRole *role, const void *start, gsize held, gsize size);

/* What the application stored, without Redisson's header. @start begins a value of @size bytes. */
GBytes *kg_role_unwrap (const KgRole *role, GBytes *start, gsize size);

/* The inverse, with the header of @stored, or a new one if that is NULL. */
GBytes *kg_role_wrap (const KgRole *role, GBytes *stored, GBytes *value);

/* The sorted set whose scores are the deadlines of this key's fields, or NULL. */
GBytes *kg_role_dup_deadline_key (const KgRole *role, GBytes *key);

/* The other key that holds each message of a delayed queue, or NULL. */
GBytes *kg_role_dup_twin_key (const KgRole *role, KgKind kind, GBytes *key);
