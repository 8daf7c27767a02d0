#include "kg-profile-store.h"

#include "kg-private-file.h"
#include "kg-profile-json.h"

#include <glib/gi18n.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct _KgProfileStore
{
  GObject parent_instance;

  char *path;
  char *contents; /* of the file when last read or written; NULL if there was none */
  GPtrArray *profiles;
  GError *problem;
};

static void list_model_init (GListModelInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE (KgProfileStore,
                               kg_profile_store,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static GType
get_item_type (GListModel *model)
{
  return KG_TYPE_PROFILE;
}

static guint
get_n_items (GListModel *model)
{
  return KG_PROFILE_STORE (model)->profiles->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  GPtrArray *profiles = KG_PROFILE_STORE (model)->profiles;

  return position < profiles->len ? g_object_ref (profiles->pdata[position]) : NULL;
}

static void
list_model_init (GListModelInterface *interface)
{
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

static gboolean
has_id (gconstpointer profile, gconstpointer id)
{
  return g_strcmp0 (((const KgProfile *) profile)->id, id) == 0;
}

static gboolean
is_in_group (gconstpointer profile, gconstpointer group)
{
  return g_strcmp0 (((const KgProfile *) profile)->group, group) == 0;
}

static void
replace_profiles (KgProfileStore *self, GPtrArray *profiles)
{
  g_autoptr (GPtrArray) old = self->profiles;

  self->profiles = g_ptr_array_ref (profiles);
  g_list_model_items_changed (G_LIST_MODEL (self), 0, old->len, profiles->len);
}

static gboolean
write_profiles (KgProfileStore *self, GPtrArray *profiles, GError **error)
{
  g_autofree char *contents = kg_profiles_to_json (profiles, FALSE);

  if (!kg_private_file_write (self->path, contents, error))
    return FALSE;
  g_free (self->contents);
  self->contents = g_steal_pointer (&contents);
  replace_profiles (self, profiles);
  return TRUE;
}

/* Copies the damaged file aside, then carries on with the profiles that could be read. */
static gboolean
set_aside (KgProfileStore *self,
           GBytes *contents,
           GPtrArray *readable,
           const GError *cause,
           GError **error)
{
  g_autofree char *checksum = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, contents);
  g_autofree char *kept = g_strdup_printf ("%s.damaged-%.8s", self->path, checksum);
  g_autofree char *kept_name = g_filename_display_name (kept);

  if (!g_file_set_contents_full (kept, g_bytes_get_data (contents, NULL),
                                 g_bytes_get_size (contents), G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 error))
    return FALSE;
  g_clear_error (&self->problem);
  g_set_error (&self->problem, KG_PROFILE_ERROR, KG_PROFILE_ERROR_DAMAGED,
               _ ("%s. The damaged file is kept as %s."), cause->message, kept_name);
  return write_profiles (self, readable, error);
}

/* Reads the file if it has changed, so that a write keeps what another process has saved. After a
 * failure the file must not be written. */
static gboolean
refresh (KgProfileStore *self, GError **error)
{
  g_autoptr (GPtrArray) profiles = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GBytes) bytes = NULL;
  char *contents;
  gsize size;

  if (!g_file_get_contents (self->path, &contents, &size, &cause))
    {
      if (g_error_matches (cause, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        return TRUE;
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  bytes = g_bytes_new_take (contents, size);
  if (g_strcmp0 (contents, self->contents) == 0)
    return TRUE;

  if (kg_profiles_from_json (contents + (g_str_has_prefix (contents, BYTE_ORDER_MARK) ? 3 : 0),
                             profiles, &cause))
    {
      g_free (self->contents);
      self->contents = g_strdup (contents);
      replace_profiles (self, profiles);
      return TRUE;
    }
  if (cause->code == KG_PROFILE_ERROR_DAMAGED)
    return set_aside (self, bytes, profiles->len >= self->profiles->len ? profiles : self->profiles,
                      cause, error);
  g_propagate_prefixed_error (error, g_steal_pointer (&cause), "%s: ", self->path);
  return FALSE;
}

/* The current profiles in an array that the caller may change, or NULL. */
static GPtrArray *
begin_change (KgProfileStore *self, GError **error)
{
  if (!refresh (self, error))
    return NULL;
  return g_ptr_array_copy (self->profiles, (GCopyFunc) g_object_ref, NULL);
}

/* The end of the profile's group. Profiles without a group come first, as they have no heading. */
static guint
find_place (GPtrArray *profiles, KgProfile *profile)
{
  for (guint i = profiles->len; i > 0; i--)
    if (is_in_group (profiles->pdata[i - 1], profile->group))
      return i;
  return profile->group == NULL ? 0 : profiles->len;
}

static void
put_profile (GPtrArray *profiles, KgProfile *profile)
{
  gboolean keeps_place = FALSE;
  guint index;

  g_object_ref (profile);
  if (g_ptr_array_find_with_equal_func (profiles, profile->id, has_id, &index))
    {
      keeps_place = is_in_group (profiles->pdata[index], profile->group);
      g_ptr_array_remove_index (profiles, index);
    }
  g_ptr_array_insert (profiles, keeps_place ? index : find_place (profiles, profile), profile);
}

gboolean
kg_profile_store_save_all (KgProfileStore *self, GPtrArray *profiles, GError **error)
{
  g_autoptr (GPtrArray) changed = begin_change (self, error);

  if (changed == NULL)
    return FALSE;
  for (guint i = 0; i < profiles->len; i++)
    put_profile (changed, profiles->pdata[i]);
  return write_profiles (self, changed, error);
}

gboolean
kg_profile_store_save (KgProfileStore *self, KgProfile *profile, GError **error)
{
  g_autoptr (GPtrArray) one = g_ptr_array_new_with_free_func (g_object_unref);

  g_ptr_array_add (one, g_object_ref (profile));
  return kg_profile_store_save_all (self, one, error);
}

gboolean
kg_profile_store_remove (KgProfileStore *self, const char *id, GError **error)
{
  g_autofree char *wanted = g_strdup (id);
  g_autoptr (GPtrArray) changed = begin_change (self, error);
  guint index;

  if (changed == NULL)
    return FALSE;
  if (g_ptr_array_find_with_equal_func (changed, wanted, has_id, &index))
    g_ptr_array_remove_index (changed, index);
  return write_profiles (self, changed, error);
}

gboolean
kg_profile_store_move (KgProfileStore *self, const char *id, const char *target_id, GError **error)
{
  g_autofree char *wanted = g_strdup (id);
  g_autofree char *target = g_strdup (target_id);
  g_autoptr (GPtrArray) changed = begin_change (self, error);
  KgProfile *moved;
  guint from, to;

  if (changed == NULL)
    return FALSE;
  if (!g_ptr_array_find_with_equal_func (changed, wanted, has_id, &from)
      || !g_ptr_array_find_with_equal_func (changed, target, has_id, &to))
    return TRUE;
  moved = kg_profile_copy (changed->pdata[from]);
  kg_profile_set_text (&moved->group, KG_PROFILE (changed->pdata[to])->group);
  g_ptr_array_remove_index (changed, from);
  g_ptr_array_insert (changed, to, moved);
  return write_profiles (self, changed, error);
}

gboolean
kg_profile_store_lower_group (KgProfileStore *self, const char *group, GError **error)
{
  g_autofree char *wanted = g_strdup (group);
  g_autoptr (GPtrArray) changed = begin_change (self, error);
  guint start, end, last;

  if (changed == NULL)
    return FALSE;
  if (!g_ptr_array_find_with_equal_func (changed, wanted, is_in_group, &start))
    return TRUE;
  end = find_place (changed, changed->pdata[start]);
  last = end < changed->len ? find_place (changed, changed->pdata[end]) : end;
  for (; end < last; start++, end++)
    g_ptr_array_insert (changed, start, g_ptr_array_steal_index (changed, end));
  return write_profiles (self, changed, error);
}

static KgProfile *
find_profile (KgProfileStore *self, gconstpointer wanted, GEqualFunc matches)
{
  guint index;

  if (!g_ptr_array_find_with_equal_func (self->profiles, wanted, matches, &index))
    return NULL;
  return self->profiles->pdata[index];
}

KgProfile *
kg_profile_store_lookup (KgProfileStore *self, const char *id)
{
  return find_profile (self, id, has_id);
}

KgProfile *
kg_profile_store_find_same_target (KgProfileStore *self, KgProfile *profile)
{
  return find_profile (self, profile, (GEqualFunc) kg_profile_has_same_target);
}

/* One spelling for each host, as far as that is known without a lookup. Dialling the address that
 * stands for any also reaches this machine. */
static char *
dup_plain_host (const char *host)
{
  g_autoptr (GInetAddress) address = host != NULL ? g_inet_address_new_from_string (host) : NULL;
  char *name;

  if (address != NULL)
    return g_inet_address_get_is_loopback (address) || g_inet_address_get_is_any (address)
               ? g_strdup ("localhost")
               : g_inet_address_to_string (address);

  name = g_ascii_strdown (host != NULL ? host : "", -1);
  if (g_str_has_suffix (name, "."))
    name[strlen (name) - 1] = '\0';
  return name;
}

static gboolean
is_same_host (const char *host, const char *other)
{
  g_autofree char *plain = dup_plain_host (host);
  g_autofree char *other_plain = dup_plain_host (other);

  return g_str_equal (plain, other_plain);
}

/* Whatever the database or the user: SELECT and FLUSHALL reach the others' data. */
static gboolean
has_same_server (KgProfile *profile, KgProfile *other)
{
  return g_strcmp0 (profile->socket_path, other->socket_path) == 0
         && (profile->socket_path != NULL
             || (profile->port == other->port && is_same_host (profile->host, other->host)))
         && g_strcmp0 (profile->sentinel_master, other->sentinel_master) == 0
         && is_same_host (profile->ssh_host, other->ssh_host);
}

void
kg_profile_store_lend_marks (KgProfileStore *self, KgProfile *profile)
{
  for (guint i = 0; i < self->profiles->len; i++)
    {
      KgProfile *saved = self->profiles->pdata[i];

      if (has_same_server (saved, profile))
        {
          profile->read_only |= saved->read_only;
          profile->production |= saved->production;
        }
    }
}

GStrv
kg_profile_store_dup_groups (KgProfileStore *self)
{
  g_autoptr (GStrvBuilder) groups = g_strv_builder_new ();
  const char *last = NULL;

  for (guint i = 0; i < self->profiles->len; i++)
    {
      const char *group = KG_PROFILE (self->profiles->pdata[i])->group;

      if (group != NULL && g_strcmp0 (group, last) != 0)
        g_strv_builder_add (groups, group);
      last = group;
    }
  return g_strv_builder_end (groups);
}

const GError *
kg_profile_store_get_problem (KgProfileStore *self)
{
  return self->problem;
}

static void
kg_profile_store_finalize (GObject *object)
{
  KgProfileStore *self = KG_PROFILE_STORE (object);

  g_free (self->path);
  g_free (self->contents);
  g_ptr_array_unref (self->profiles);
  g_clear_error (&self->problem);

  G_OBJECT_CLASS (kg_profile_store_parent_class)->finalize (object);
}

static void
kg_profile_store_class_init (KgProfileStoreClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_profile_store_finalize;
}

static void
kg_profile_store_init (KgProfileStore *self)
{
  self->profiles = g_ptr_array_new_with_free_func (g_object_unref);
}

KgProfileStore *
kg_profile_store_new (const char *path)
{
  KgProfileStore *self = g_object_new (KG_TYPE_PROFILE_STORE, NULL);
  GError *error = NULL;

  self->path = path != NULL ? g_strdup (path)
                            : g_build_filename (g_get_user_config_dir (), "keyglass",
                                                "connections.json", NULL);
  if (!refresh (self, &error) && self->problem == NULL)
    self->problem = g_steal_pointer (&error);
  g_clear_error (&error);
  return self;
}
