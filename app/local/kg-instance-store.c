#include "kg-instance-store.h"

#include <glib/gi18n.h>

struct _KgInstanceStore
{
  GObject parent_instance;

  char *folder;
  GPtrArray *instances;
  GString *problems;
};

static void list_model_init (GListModelInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (KgInstanceStore,
                               kg_instance_store,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static GType
get_item_type (GListModel *model)
{
  return KG_TYPE_INSTANCE;
}

static guint
get_n_items (GListModel *model)
{
  return KG_INSTANCE_STORE (model)->instances->len;
}

KgInstance *
kg_instance_store_get (KgInstanceStore *self, guint position)
{
  return position < self->instances->len ? self->instances->pdata[position] : NULL;
}

static gpointer
get_item (GListModel *model, guint position)
{
  KgInstance *instance = kg_instance_store_get (KG_INSTANCE_STORE (model), position);

  return instance != NULL ? g_object_ref (instance) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

static KgInstance *
append (KgInstanceStore *self, KgInstance *instance)
{
  g_ptr_array_add (self->instances, instance);
  g_list_model_items_changed (G_LIST_MODEL (self), self->instances->len - 1, 0, 1);
  return instance;
}

KgInstance *
kg_instance_store_add (KgInstanceStore *self, const KgInstanceSettings *settings, GError **error)
{
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *folder = g_build_filename (self->folder, id, NULL);
  g_autoptr (KgInstance) instance = kg_instance_new (folder, kg_instance_settings_copy (settings));

  /* A folder that cannot be made shows as the next error. */
  g_mkdir_with_parents (folder, 0700);
  if (!kg_instance_set_settings (instance, settings, error))
    return NULL;
  return append (self, g_steal_pointer (&instance));
}

KgInstance *
kg_instance_store_add_snapshot (KgInstanceStore *self, GFile *file)
{
  return append (self, kg_instance_new_for_snapshot (file));
}

KgInstance *
kg_instance_store_ensure_default (KgInstanceStore *self, GError **error)
{
  g_autoptr (KgInstanceSettings) settings = kg_instance_settings_new (_ ("Local"));

  for (guint i = 0; i < self->instances->len; i++)
    if (kg_instance_get_snapshot (self->instances->pdata[i]) == NULL)
      return self->instances->pdata[i];
  return kg_instance_store_add (self, settings, error);
}

KgInstanceSettings *
kg_instance_store_suggest (KgInstanceStore *self)
{
  KgInstanceSettings *settings = kg_instance_settings_new (_ ("Local"));
  guint number = 1;

  for (guint i = 0; i < self->instances->len; i++)
    if (kg_instance_get_snapshot (self->instances->pdata[i]) == NULL)
      {
        int port = kg_instance_get_settings (self->instances->pdata[i])->port;

        settings->port = MIN (MAX (settings->port, port + 1), G_MAXUINT16);
        g_free (settings->name);
        settings->name = g_strdup_printf (_ ("Local %u"), ++number);
      }
  return settings;
}

gboolean
kg_instance_store_remove (KgInstanceStore *self, KgInstance *instance, GError **error)
{
  G_GNUC_UNUSED g_autoptr (KgInstance) kept = g_object_ref (instance);
  guint position;

  g_return_val_if_fail (kg_instance_get_state (instance) == KG_INSTANCE_STOPPED, FALSE);

  if (!g_ptr_array_find (self->instances, instance, &position))
    return TRUE;
  if (kg_instance_get_snapshot (instance) == NULL && !kg_instance_erase (instance, error))
    return FALSE;
  g_ptr_array_remove_index (self->instances, position);
  g_list_model_items_changed (G_LIST_MODEL (self), position, 1, 0);
  return TRUE;
}

const char *
kg_instance_store_get_problems (KgInstanceStore *self)
{
  return self->problems->len > 0 ? self->problems->str : NULL;
}

static int
compare_age (gconstpointer a, gconstpointer b)
{
  gint64 first = kg_instance_get_settings (*(KgInstance *const *) a)->created;
  gint64 second = kg_instance_get_settings (*(KgInstance *const *) b)->created;

  return (first > second) - (first < second);
}

static void
load (KgInstanceStore *self)
{
  g_autoptr (GDir) listing = g_dir_open (self->folder, 0, NULL);
  const char *id;

  while (listing != NULL && (id = g_dir_read_name (listing)) != NULL)
    {
      g_autofree char *folder = g_build_filename (self->folder, id, NULL);
      g_autoptr (GError) error = NULL;
      KgInstanceSettings *settings;

      if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
        continue;
      settings = kg_instance_settings_load (folder, &error);
      if (settings != NULL)
        g_ptr_array_add (self->instances, kg_instance_new (folder, settings));
      else
        g_string_append_printf (self->problems, "%s%s", self->problems->len > 0 ? "\n" : "",
                                error->message);
    }
  g_ptr_array_sort (self->instances, compare_age);
}

static void
kg_instance_store_dispose (GObject *object)
{
  KgInstanceStore *self = KG_INSTANCE_STORE (object);

  for (guint i = 0; i < self->instances->len; i++)
    g_object_run_dispose (self->instances->pdata[i]);
  G_OBJECT_CLASS (kg_instance_store_parent_class)->dispose (object);
}

static void
kg_instance_store_finalize (GObject *object)
{
  KgInstanceStore *self = KG_INSTANCE_STORE (object);

  g_ptr_array_unref (self->instances);
  g_string_free (self->problems, TRUE);
  g_free (self->folder);
  G_OBJECT_CLASS (kg_instance_store_parent_class)->finalize (object);
}

static void
kg_instance_store_class_init (KgInstanceStoreClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kg_instance_store_dispose;
  G_OBJECT_CLASS (klass)->finalize = kg_instance_store_finalize;
}

static void
kg_instance_store_init (KgInstanceStore *self)
{
  self->instances = g_ptr_array_new_with_free_func (g_object_unref);
  self->problems = g_string_new (NULL);
}

KgInstanceStore *
kg_instance_store_new (const char *folder)
{
  KgInstanceStore *self = g_object_new (KG_TYPE_INSTANCE_STORE, NULL);

  self->folder = folder != NULL
                     ? g_strdup (folder)
                     : g_build_filename (g_get_user_data_dir (), "keyglass", "instances", NULL);
  load (self);
  return self;
}
