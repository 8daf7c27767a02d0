#include "kg-pool.h"

#define MAX_KEPT 4
#define KEPT_LIFETIME (30 * G_TIME_SPAN_SECOND)
#define SHARED_LIFETIME (120 * G_TIME_SPAN_SECOND)

typedef struct
{
  KgConnection *connection;
  gint64 deadline;
} Held;

struct KgPool
{
  KgDialer *dialer;
  KgMadeFunc made;
  gpointer user_data;
  GPtrArray *all; /* Weak. */
  GArray *shared; /* Held */
  GArray *kept;   /* Held */
};

static GArray *
new_holdings (void)
{
  GArray *holdings = g_array_new (FALSE, FALSE, sizeof (Held));

  g_array_set_clear_func (holdings, (GDestroyNotify) g_clear_object);
  return holdings;
}

KgPool *
kg_pool_new (KgDialer *dialer, KgMadeFunc made, gpointer user_data)
{
  KgPool *self = g_new0 (KgPool, 1);

  *self = (KgPool){ kg_dialer_ref (dialer), made,           user_data, g_ptr_array_new (),
                    new_holdings (),        new_holdings () };
  return self;
}

static void
forget_cb (gpointer data, GObject *gone)
{
  KgPool *self = data;

  g_ptr_array_remove_fast (self->all, gone);
}

void
kg_pool_free (KgPool *self, const GError *reason)
{
  for (guint i = 0; i < self->all->len; i++)
    {
      g_object_weak_unref (self->all->pdata[i], forget_cb, self);
      g_signal_handlers_disconnect_by_data (self->all->pdata[i], self->user_data);
      kg_connection_abort (self->all->pdata[i], reason);
    }
  g_ptr_array_unref (self->all);
  g_array_unref (self->shared);
  g_array_unref (self->kept);
  kg_dialer_unref (self->dialer);
  g_free (self);
}

static KgConnection *
make (KgPool *self, const KgTarget *target)
{
  KgConnection *connection = kg_connection_new (self->dialer, target);

  g_ptr_array_add (self->all, connection);
  g_object_weak_ref (G_OBJECT (connection), forget_cb, self);
  self->made (connection, self->user_data);
  return connection;
}

static Held *
find (GArray *holdings, const char *address, int database)
{
  for (guint i = 0; i < holdings->len; i++)
    {
      Held *held = &g_array_index (holdings, Held, i);

      if (kg_connection_is_open (held->connection)
          && kg_connection_get_database (held->connection) == database
          && g_str_equal (kg_connection_get_address (held->connection), address))
        return held;
    }
  return NULL;
}

KgConnection *
kg_pool_get_shared (KgPool *self, const char *address, int database)
{
  Held *held = find (self->shared, address, database);

  if (held == NULL)
    {
      kg_pool_trim (self);
      g_array_append_vals (self->shared, &(Held){ make (self, &(KgTarget){ address, database }) },
                           1);
      held = &g_array_index (self->shared, Held, self->shared->len - 1);
    }
  held->deadline = g_get_monotonic_time () + SHARED_LIFETIME;
  return held->connection;
}

KgConnection *
kg_pool_lease (KgPool *self, const KgTarget *target)
{
  Held *held = target->login == NULL && !target->is_sentinel
                   ? find (self->kept, target->address, target->database)
                   : NULL;
  KgConnection *connection;

  if (held == NULL)
    return make (self, target);
  connection = g_steal_pointer (&held->connection);
  g_array_remove_index_fast (self->kept, held - (Held *) self->kept->data);
  return connection;
}

void
kg_pool_keep (KgPool *self, KgConnection *connection)
{
  if (self->kept->len < MAX_KEPT && kg_connection_recycle (connection))
    g_array_append_vals (self->kept, &(Held){ connection, g_get_monotonic_time () + KEPT_LIFETIME },
                         1);
  else
    g_object_unref (connection);
}

void
kg_pool_abort (KgPool *self, const char *address, gboolean spare_expecting, const GError *reason)
{
  for (guint i = 0; i < self->all->len; i++)
    {
      KgConnection *connection = self->all->pdata[i];

      if (g_str_equal (kg_connection_get_address (connection), address)
          && !(spare_expecting && kg_connection_is_expecting (connection)))
        kg_connection_abort (connection, reason);
    }
}

static void
trim (GArray *holdings)
{
  gint64 now = g_get_monotonic_time ();

  for (guint i = holdings->len; i-- > 0;)
    {
      Held *held = &g_array_index (holdings, Held, i);

      if (!kg_connection_is_open (held->connection)
          || (held->deadline < now && !kg_connection_is_expecting (held->connection)))
        g_array_remove_index_fast (holdings, i);
    }
}

void
kg_pool_trim (KgPool *self)
{
  trim (self->shared);
  trim (self->kept);
}
