/* An edit is a list of steps, nearly always one. A step is one transaction on one key, and holds
 * changes. A change names a place in the key with its state before and after, so swapping the two
 * gives its inverse. Each kind of place knows how it is read, checked and written. */

#pragma once

#include "kg-edit.h"

/* In place of a type that a step expects. */
#define KG_TYPE_EXISTING "+"
#define KG_TYPE_WHATEVER "*"

typedef struct KgChange KgChange;
typedef struct KgStep KgStep;

/* The replies to the requests that one change added to a pipeline. */
typedef struct
{
  const KgReply *all;
  gsize first;
} KgReplies;

typedef struct
{
  /* Commands in which K, N, G and V stand for the key, the name, the group and the new state. */
  const char *get;
  const char *set;
  const char *unset;

  gboolean respelt;   /* The server spells the state in its own way, so it is read back. */
  gboolean drops_ttl; /* Writing removes the key's TTL. */

  /* Each may be NULL, for what the commands above imply. */
  GBytes *(*parse) (const KgReply *reply);
  void (*read) (KgChange *change, GPtrArray *requests);
  gboolean (*check) (KgChange *change, KgReplies replies, GError **error);
  void (*write) (KgChange *change, GPtrArray *requests);
  gboolean (*record) (KgChange *change, KgReplies results, GError **error);
} KgKeyPlace;

struct KgChange
{
  const KgKeyPlace *place;
  KgStep *step;
  guint position; /* Among the changes of its step. */
  GBytes *name;
  GBytes *group;
  gint64 index;

  GBytes *before;
  GBytes *after;
  GBytes *found;       /* What the last check saw. */
  gboolean unchecked;  /* Whatever is found becomes `before`. */
  gsize before_size;   /* If not 0, `before` is only the start of a state of this size. */
  GPtrArray *commands; /* Sent in place of the usual write; `after` is then read back. */

  GBytes *previous; /* How the neighbours of a list's item begin. */
  GBytes *next;
  GBytes *found_previous; /* The same, as the last check saw them. */
  GBytes *found_next;
  gboolean is_shifted;
  gint64 moment;  /* A field's deadline, or when a pending entry was delivered; 0 for none. */
  GArray *copies; /* See kg-place-copies.c. */

  gsize first_read; /* Where its requests begin in the current pipelines. */
  gsize first_write;
  gsize n_writes;
};

typedef enum
{
  KG_STEP_KEEP_TTL,
  KG_STEP_IGNORE_TTL,
  KG_STEP_SET_TTL,      /* To `ttl` milliseconds, or KG_TTL_NONE. */
  KG_STEP_SET_DEADLINE, /* To the time `ttl`, or 0 for none. */
} KgStepTtl;

/* Times are in milliseconds, by the server's clock if it tells the time and by ours otherwise. */
struct KgStep
{
  KgEdit *edit;
  GBytes *key;
  char *type;
  GPtrArray *changes;
  KgStepTtl ttl_mode;
  gint64 ttl;
  gint64 expected_deadline; /* -1 for any. */
  KgStep *origin;           /* The step that reads the key which this one copies or removes. */
  gboolean only_reads;

  /* What a run learns. */
  gint64 now;
  gboolean server_clock;
  gboolean exact_deadline;
  gboolean may_restore;
  gboolean may_unlink;
  gboolean has_field_ttls;
  gboolean may_hide_field_ttls; /* The server may have them, whatever this user may read. */
  gboolean lists_fields;        /* A hash is copied by its elements, which lack their TTLs. */
  KgReply *fields;              /* Its fields then, or NULL if the server has no such TTLs. */
  gboolean measure_by_length;
  char *old_type;
  char *new_type;
  gint64 old_deadline;
  gint64 new_deadline;
  gsize first_clock_read;
};

struct KgEdit
{
  GBytes *key;
  GBytes *new_key;
  gboolean is_rename;
  gboolean is_inverse;
  gboolean is_rollback;
  gboolean forgoes_undo;
  GPtrArray *steps;
  KgChange *conflict;
};

extern const KgKeyPlace kg_key_place_string, kg_key_place_json, kg_key_place_bit,
    kg_key_place_field, kg_key_place_field_ttl, kg_key_place_member, kg_key_place_score,
    kg_key_place_item, kg_key_place_entry, kg_key_place_pending, kg_key_place_name,
    kg_key_place_whole, kg_key_place_copies;

/* kg-place.c */
const KgReply *kg_replies_get (KgReplies replies, gsize index);
KgRequest *kg_change_expand (KgChange *change, const char *words);
gboolean kg_change_is_idle (KgChange *change);
gboolean kg_change_compare (KgChange *change, GBytes *found, GError **error);
void kg_change_read (KgChange *change, GPtrArray *requests);
gboolean kg_change_check (KgChange *change, KgReplies replies, GError **error);
void kg_change_write (KgChange *change, GPtrArray *requests);
gboolean kg_change_record (KgChange *change, KgReplies results, GError **error);
gboolean kg_edit_fail (GError **error, KgEditError code, const char *message);

/* kg-place-whole.c: before a key is copied, its size and the rights of the user are asked. */
void kg_whole_add_probes (KgChange *change, GPtrArray *requests);
gboolean kg_whole_check_probes (KgChange *change, KgReplies replies, GError **error);

/* kg-step.c */
void kg_step_prepare (KgStep *step);
void kg_step_add_keys (KgStep *step, KgRequest *request, gboolean counted);

/* Adds the reads whose replies the writes rest on, then those that change from call to call. The
 * result is the number of the former. */
guint kg_step_read (KgStep *step, KgSession *session, GPtrArray *requests);
gboolean kg_step_check (KgStep *step, KgReplies replies, GError **error);
void kg_step_write (KgStep *step, gboolean in_script, GPtrArray *requests);
gboolean kg_step_record (KgStep *step, const KgReply *results, GError **error);

/* kg-edit.c: the inverse of the first @n_steps steps. */
KgEdit *kg_edit_invert_steps (KgEdit *edit, guint n_steps);

/* kg-edit-script.c: one EVAL that sends @writes if the first @n_reads of @reads still give
 * @replies. Like EXEC, it answers with their results, or with nil. */
KgRequest *kg_step_new_script (KgStep *step,
                               GPtrArray *reads,
                               guint n_reads,
                               const KgReply *replies,
                               GPtrArray *writes);
