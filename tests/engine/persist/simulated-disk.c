#include "simulated-disk.h"

#include <uv.h>

/* A folder is an empty one. */
typedef struct
{
  GString *bytes;
  GString *durable;
  gsize clean; /* The system sees no need to write the bytes before this. */
  gsize reserved;
} Node;

/* Removes the name `from`, gives the name `to`, or does both at once. */
typedef struct
{
  char *from;
  char *to;
  Node *node;
} Change;

static Node *
node_new (KgeSlice bytes)
{
  Node *node = g_rc_box_new0 (Node);

  node->bytes = g_string_new_len (bytes.data, bytes.length);
  node->durable = g_string_new_len (bytes.data, bytes.length);
  node->clean = bytes.length;
  return node;
}

static void
node_clear (void *data)
{
  g_string_free (((Node *) data)->bytes, TRUE);
  g_string_free (((Node *) data)->durable, TRUE);
}

static void
node_unref (void *node)
{
  if (node != NULL)
    g_rc_box_release_full (node, node_clear);
}

static void
change_free (void *data)
{
  g_autofree Change *change = data;

  g_free (change->from);
  g_free (change->to);
  node_unref (change->node);
}

static GHashTable *
names_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, node_unref);
}

static void
apply (GHashTable *names, const Change *change)
{
  if (change->from != NULL && g_hash_table_lookup (names, change->from) == change->node)
    g_hash_table_remove (names, change->from);
  if (change->to != NULL)
    g_hash_table_insert (names, g_strdup (change->to), g_rc_box_acquire (change->node));
}

static void
change_name (SimulatedDisk *self, const char *from, const char *to, Node *node)
{
  Change change = { g_strdup (from), g_strdup (to), g_rc_box_acquire (node) };

  apply (self->names, &change);
  g_ptr_array_add (self->changes, g_memdup2 (&change, sizeof change));
}

static gboolean
is_in (const char *path, const char *folder)
{
  g_autofree char *parent = g_path_get_dirname (path);

  return g_str_equal (parent, folder);
}

/* Counts an operation, and returns whether it is to fail. */
static gboolean
fails (SimulatedDisk *self)
{
  if (self->before_operation != NULL)
    self->before_operation (self->user_data);
  return ++self->operations == self->fault_at && self->fault == FAULT_ERROR;
}

static gboolean
is_full (const SimulatedDisk *self)
{
  return self->fault >= FAULT_FULL && self->operations >= self->fault_at;
}

static int
create (SimulatedDisk *self, const char *path)
{
  Node *node;

  if (is_full (self))
    return UV_ENOSPC;
  node = node_new (KGE_LITERAL (""));
  change_name (self, NULL, path, node);
  node_unref (node);
  return 0;
}

static int
disk_open (const KgeDisk *disk, const char *path, KgeFileMode mode)
{
  SimulatedDisk *self = (SimulatedDisk *) disk;
  Node *node;

  if (fails (self))
    return UV_EIO;
  if (mode == KGE_FILE_LOCK)
    return G_MAXINT;
  if (mode == KGE_FILE_CREATE && create (self, path) < 0)
    return UV_ENOSPC;
  if ((node = g_hash_table_lookup (self->names, path)) == NULL)
    return UV_ENOENT;
  g_ptr_array_add (self->handles, g_rc_box_acquire (node));
  return self->handles->len - 1;
}

static Node *
node_of (const KgeDisk *disk, int file)
{
  Node *node = ((SimulatedDisk *) disk)->handles->pdata[file];

  g_assert_nonnull (node);
  return node;
}

static void
disk_close (const KgeDisk *disk, int file)
{
  if (file == G_MAXINT)
    return;
  node_unref (node_of (disk, file));
  ((SimulatedDisk *) disk)->handles->pdata[file] = NULL;
}

static gssize
disk_read (const KgeDisk *disk, int file, guint64 offset, char *room, gsize size)
{
  const GString *bytes = node_of (disk, file)->bytes;

  if (fails ((SimulatedDisk *) disk))
    return UV_EIO;
  size = MIN (size, bytes->len - MIN (offset, bytes->len));
  kge_copy (room, bytes->str + offset, size);
  return size;
}

static gssize
disk_write (const KgeDisk *disk, int file, guint64 offset, KgeSlice bytes)
{
  SimulatedDisk *self = (SimulatedDisk *) disk;
  Node *node = node_of (disk, file);

  g_assert_cmpuint (offset, ==, node->bytes->len);
  if (fails (self))
    return UV_EIO;
  if (self->fault == FAULT_SHORT_WRITE && self->operations == self->fault_at)
    {
      bytes.length = (bytes.length + 1) / 2;
      self->fault = FAULT_ERROR;
      self->fault_at++;
    }
  if (is_full (self)
      && (bytes.length = MIN (bytes.length, MAX (node->reserved, offset) - offset)) == 0)
    return UV_ENOSPC;
  g_string_append_len (node->bytes, bytes.data, bytes.length);
  return bytes.length;
}

static int
disk_reserve (const KgeDisk *disk, int file, guint64 offset, guint64 size)
{
  SimulatedDisk *self = (SimulatedDisk *) disk;

  if (self->fault == FAULT_FULL_AT_ONCE)
    return 0;
  if (fails (self) || is_full (self))
    return UV_ENOSPC;
  node_of (disk, file)->reserved = offset + size;
  return 0;
}

static int
disk_truncate (const KgeDisk *disk, int file, guint64 size)
{
  Node *node = node_of (disk, file);

  if (fails ((SimulatedDisk *) disk))
    return UV_EIO;
  g_string_truncate (node->bytes, size);
  node->clean = MIN (node->clean, size);
  node->reserved = 0;
  return 0;
}

static int
disk_sync (const KgeDisk *disk, int file)
{
  Node *node = node_of (disk, file);
  gboolean has_failed = fails ((SimulatedDisk *) disk);

  if (!has_failed)
    {
      g_string_truncate (node->durable, node->clean);
      while (node->durable->len < node->clean)
        g_string_append_c (node->durable, '\0');
      g_string_append_len (node->durable, node->bytes->str + node->clean,
                           node->bytes->len - node->clean);
    }
  node->clean = node->bytes->len;
  return has_failed ? UV_EIO : 0;
}

static int
disk_stat (const KgeDisk *disk, const char *path, KgeFileInfo *info)
{
  Node *node = g_hash_table_lookup (((SimulatedDisk *) disk)->names, path);

  if (node == NULL)
    return UV_ENOENT;
  *info = (KgeFileInfo){ node->bytes->len };
  return 0;
}

static int
disk_rename (const KgeDisk *disk, const char *from, const char *to)
{
  SimulatedDisk *self = (SimulatedDisk *) disk;
  Node *node = g_hash_table_lookup (self->names, from);

  if (fails (self) || node == NULL)
    return UV_EIO;
  change_name (self, from, to, node);
  return 0;
}

static int
disk_remove (const KgeDisk *disk, const char *path)
{
  return disk_rename (disk, path, NULL);
}

static int
disk_make_folder (const KgeDisk *disk, const char *path)
{
  SimulatedDisk *self = (SimulatedDisk *) disk;

  if (fails (self))
    return UV_EIO;
  return g_hash_table_contains (self->names, path) ? 0 : create (self, path);
}

static int
disk_sync_folder (const KgeDisk *disk, const char *path)
{
  SimulatedDisk *self = (SimulatedDisk *) disk;

  if (fails (self))
    return UV_EIO;
  for (guint i = 0; i < self->changes->len;)
    {
      const Change *change = self->changes->pdata[i];

      if (!is_in (change->to != NULL ? change->to : change->from, path))
        i++;
      else
        {
          apply (self->durable_names, change);
          g_ptr_array_remove_index (self->changes, i);
        }
    }
  return 0;
}

static int
disk_list (const KgeDisk *disk, const char *path, GPtrArray *names)
{
  SimulatedDisk *self = (SimulatedDisk *) disk;
  g_autoptr (GList) paths = g_hash_table_get_keys (self->names);

  if (fails (self))
    return UV_EIO;
  for (GList *link = paths; link != NULL; link = link->next)
    if (is_in (link->data, path))
      g_ptr_array_add (names, g_path_get_basename (link->data));
  return 0;
}

SimulatedDisk *
simulated_disk_new (const char *root)
{
  SimulatedDisk *self = g_new0 (SimulatedDisk, 1);

  self->disk = (KgeDisk){
    disk_open,        disk_close,       disk_read, disk_write,  disk_reserve,
    disk_truncate,    disk_sync,        disk_stat, disk_rename, disk_remove,
    disk_make_folder, disk_sync_folder, disk_list, TRUE,
  };
  self->root = root;
  self->names = names_new ();
  self->durable_names = names_new ();
  self->changes = g_ptr_array_new_with_free_func (change_free);
  self->handles = g_ptr_array_new ();
  g_hash_table_insert (self->names, g_strdup (root), node_new (KGE_LITERAL ("")));
  return self;
}

void
simulated_disk_free (SimulatedDisk *self)
{
  for (guint i = 0; i < self->handles->len; i++)
    g_assert_null (self->handles->pdata[i]);
  g_hash_table_unref (self->names);
  g_hash_table_unref (self->durable_names);
  g_ptr_array_unref (self->changes);
  g_ptr_array_unref (self->handles);
  g_free (self);
}

static Node *
node_after_power_cut (const Node *node, GRand *random)
{
  g_autoptr (GString) bytes = g_string_new_len (node->durable->str, node->durable->len);
  gsize dirty = node->bytes->len - node->clean;
  gsize written = g_rand_boolean (random) ? 0 : g_rand_int_range (random, 0, dirty + 1);

  if (bytes->len == node->clean)
    g_string_append_len (bytes, node->bytes->str + node->clean, written);
  if (g_rand_boolean (random))
    while (bytes->len < node->bytes->len)
      g_string_append_c (bytes, '\0');
  return node_new (KGE_SLICE (bytes->str, bytes->len));
}

static SimulatedDisk *
copy (SimulatedDisk *self, GHashTable *names, GRand *power_cut)
{
  SimulatedDisk *image = simulated_disk_new (self->root);
  g_autoptr (GList) paths = g_list_sort (g_hash_table_get_keys (names), (GCompareFunc) strcmp);

  for (GList *link = paths; link != NULL; link = link->next)
    {
      const Node *old = g_hash_table_lookup (names, link->data);
      g_autofree char *folder = g_path_get_dirname (link->data);
      Change change = { .to = link->data };

      if (!g_hash_table_contains (image->names, folder))
        continue;
      change.node = power_cut != NULL ? node_after_power_cut (old, power_cut)
                                      : node_new (KGE_SLICE (old->bytes->str, old->bytes->len));
      apply (image->names, &change);
      apply (image->durable_names, &change);
      node_unref (change.node);
    }
  return image;
}

SimulatedDisk *
simulated_disk_after_kill (SimulatedDisk *self)
{
  return copy (self, self->names, NULL);
}

SimulatedDisk *
simulated_disk_after_power_cut (SimulatedDisk *self, GRand *random)
{
  g_autoptr (GHashTable) names = names_new ();
  g_autoptr (GList) paths = g_hash_table_get_keys (self->durable_names);

  for (GList *link = paths; link != NULL; link = link->next)
    apply (names,
           &(Change){ NULL, link->data, g_hash_table_lookup (self->durable_names, link->data) });
  for (guint i = 0; i < self->changes->len; i++)
    if (g_rand_boolean (random))
      apply (names, self->changes->pdata[i]);
  return copy (self, names, random);
}
