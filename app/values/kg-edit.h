/* The one way that an editor writes. An edit says what it expects to find and what it leaves there.
 * Running it checks the first and writes the second in one atomic step that keeps the key's TTL and
 * never revives a key that has expired. Its inverse is an edit too, so Undo is checked in the same
 * way.
 *
 * Throughout, a NULL state means that the element is absent. */

#pragma once

#include "kg-database.h"

/* The most server memory that a key may take if a copy of it is to be kept for Undo. */
#define KG_UNDO_SIZE_LIMIT (32 * 1024 * 1024)

#define KG_TTL_NONE ((gint64) -1)

#define KG_EDIT_ERROR (kg_edit_error_quark ())

/* After any of these, nothing has been written. */
typedef enum
{
  KG_EDIT_ERROR_CONFLICT, /* An element is not as expected; see kg_edit_get_conflict(). */
  KG_EDIT_ERROR_STALE,    /* The key is gone, or has changed in a way that cannot be overruled. */
  KG_EDIT_ERROR_EXISTS,   /* The name that was to be made is taken. */
  KG_EDIT_ERROR_NO_UNDO,  /* It could not be undone; see kg_edit_forgo_undo(). */
  KG_EDIT_ERROR_BUSY,     /* Others wrote to the key during every attempt. */
} KgEditError;

GQuark kg_edit_error_quark (void);

typedef struct KgEdit KgEdit;

/* The bytes belong to the edit. */
typedef struct
{
  GBytes *expected;
  GBytes *found;
  GBytes *wanted;
  gboolean is_shifted; /* A list has changed around the item, so @found may be another one. */
} KgConflict;

KgEdit *kg_edit_ref (KgEdit *self);
void kg_edit_unref (KgEdit *self);

/* Edits of elements. @type is what TYPE must say of the key: "none" makes a new key. */

KgEdit *kg_edit_new (GBytes *key, const char *type);

void kg_edit_change_string (KgEdit *self, GBytes *before, GBytes *after);
void kg_edit_change_json (KgEdit *self, GBytes *before, GBytes *after);
void kg_edit_change_bit (KgEdit *self, gint64 offset, gboolean value);

/* The field keeps its own TTL, and a field that is added takes that of one that the same edit
 * removes, which makes a rename. Add before removing, or the key may lapse in between. */
void kg_edit_change_field (KgEdit *self, GBytes *field, GBytes *before, GBytes *after);

void kg_edit_change_field_ttl (KgEdit *self, GBytes *field, gint64 milliseconds);
void kg_edit_change_member (KgEdit *self, GBytes *member, gboolean present);
void kg_edit_change_score (KgEdit *self, GBytes *member, GBytes *before, GBytes *after);

/* An index names a list's item only while nothing shifts, so the edit also expects the neighbours
 * to begin with @previous and @next, where those are known. Remove from the highest index down. */
void kg_edit_change_item (KgEdit *self,
                          gint64 index,
                          GBytes *before,
                          GBytes *after,
                          GBytes *previous,
                          GBytes *next);
void kg_edit_push_item (KgEdit *self, GBytes *item, gboolean at_head);

/* Says that `before` of the last change is only the start of a value of @size bytes, as a row of a
 * table holds it. That is enough to remove the element, and Undo still brings back all of it. */
void kg_edit_expect_start (KgEdit *self, gsize size);

/* Call it first. The members that the edit removes from a sorted set also leave the list @twin, or
 * the items of a list the sorted set @twin, in the same atomic step. */
void kg_edit_remove_copies (KgEdit *self, GBytes *twin);

/* @pairs holds fields and values in turn, as GBytes. @id may be "*". */
void kg_edit_add_entry (KgEdit *self, const char *id, GPtrArray *pairs);

/* Gives a pending stream entry to another consumer, or acknowledges it. */
void
kg_edit_change_pending (KgEdit *self, GBytes *group, GBytes *id, GBytes *before, GBytes *after);

/* Takes @command, for what has no exact inverse, such as XTRIM. Undo restores a copy of the key. */
void kg_edit_add_command (KgEdit *self, KgRequest *command);

/* @milliseconds is positive, or KG_TTL_NONE. */
void kg_edit_set_ttl (KgEdit *self, gint64 milliseconds);

/* Edits of whole keys, of any type. */

KgEdit *kg_edit_new_ttl (GBytes *key, gint64 milliseconds);
KgEdit *kg_edit_new_delete (GBytes *key);
KgEdit *kg_edit_new_duplicate (GBytes *key, GBytes *new_key, gboolean replace);

/* Across Cluster slots this copies and then deletes, and takes the copy back if the key changed. */
KgEdit *kg_edit_new_rename (KgDatabase *database, GBytes *key, GBytes *new_key, gboolean replace);

GBytes *kg_edit_get_key (KgEdit *self);

/* The name that a rename or duplicate makes, or NULL. */
GBytes *kg_edit_get_new_key (KgEdit *self);
gboolean kg_edit_is_rename (KgEdit *self);

/* Whether it would leave everything as it is. Running such an edit sends nothing. */
gboolean kg_edit_is_empty (KgEdit *self);

/* Whether it removes data, or makes it expire. */
gboolean kg_edit_is_destructive (KgEdit *self);

/* The bytes of values that it holds. */
gsize kg_edit_get_size (KgEdit *self);

/* A write cannot be cancelled. An edit that failed with a KG_EDIT_ERROR may be run again. */
void kg_edit_run_async (KgEdit *self,
                        KgDatabase *database,
                        GAsyncReadyCallback callback,
                        gpointer user_data);
gboolean kg_edit_run_finish (GAsyncResult *result, GError **error);

/* After KG_EDIT_ERROR_CONFLICT. Accepting makes the next run expect what this one found. */
KgConflict kg_edit_get_conflict (KgEdit *self);
void kg_edit_accept_conflict (KgEdit *self);

/* After KG_EDIT_ERROR_NO_UNDO: the next run goes ahead, and has no inverse. */
void kg_edit_forgo_undo (KgEdit *self);

/* Whether a run has written it; FALSE after the run of an empty edit. */
gboolean kg_edit_has_run (KgEdit *self);

/* After a successful run: whether the key was there before, and is there now. */
gboolean kg_edit_key_existed (KgEdit *self);
gboolean kg_edit_key_exists (KgEdit *self);

/* After a successful run: the edit that takes it back, or NULL. */
KgEdit *kg_edit_new_inverse (KgEdit *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgEdit, kg_edit_unref)
