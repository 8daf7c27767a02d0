/* The rows of a tree or flat list over sorted keys. It is made on a worker and then immutable. */

#pragma once

#include "kg-key-list.h"

/* What is left of a name at this depth is not split further. */
#define KG_KEY_LAYOUT_MAX_DEPTH 32

typedef struct
{
  GString *separator;     /* Empty for a flat list. */
  GHashTable *folders;    /* The user's choices: a folder's prefix, as GString, to open or not. */
  gboolean open_all;      /* How the other folders stand. */
  gboolean open_only_way; /* Whether one that holds all the keys of its level is open as well. */
  GBytes *first_key;      /* Optional: if it is among the keys, it gets a row above the rest. */
} KgKeyLayoutOptions;

typedef struct
{
  const KgKeyName *name; /* The key, or the folder's first key. */
  guint first;           /* The row stands for this range of the layout's keys. */
  guint count;
  guint depth;
  gboolean is_folder;
  gboolean is_open;
  gsize label_start; /* The part of the name that the row shows. */
  gsize label_end;
  gsize prefix_length; /* The part that all keys of a folder share, with its separator. */
} KgKeyRow;

typedef struct KgKeyLayout KgKeyLayout;

KgKeyLayout *kg_key_layout_new (KgKeyList *keys, const KgKeyLayoutOptions *options);
KgKeyLayout *kg_key_layout_ref (KgKeyLayout *self);
void kg_key_layout_unref (KgKeyLayout *self);

KgKeyList *kg_key_layout_get_keys (KgKeyLayout *self);
guint kg_key_layout_get_n_rows (KgKeyLayout *self);
KgKeyRow kg_key_layout_get_row (KgKeyLayout *self, guint position);

/* Calls @func for the keys that the rows from @first up to @end stand for, a range at a time. The
 * ranges come in no order, and may overlap or be empty. */
typedef void (*KgKeyRangeFunc) (gpointer user_data, guint first, guint count);
void kg_key_layout_foreach_range (KgKeyLayout *self,
                                  guint first,
                                  guint end,
                                  KgKeyRangeFunc func,
                                  gpointer user_data);

/* The position of what @row, from any layout, stands for. */
gboolean kg_key_layout_find_row (KgKeyLayout *self, const KgKeyRow *row, guint *position);
gboolean kg_key_layout_find_key (KgKeyLayout *self, GBytes *key, guint *position);
gboolean kg_key_layout_find_parent (KgKeyLayout *self, const KgKeyRow *row, guint *position);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgKeyLayout, kg_key_layout_unref)
