#include "monitoring/kg-facts.h"

#include "widgets/kg-format.h"

#include <glib/gi18n.h>
#include <math.h>

/* Each returns NULL if the server does not say, which hides the line. */
typedef char *(*Describe) (const KgInfo *info, const char *field);

typedef struct
{
  const char *card; /* starts a new card */
  const char *label;
  Describe describe;
  const char *field;
  const char *status_field; /* the line is red if this says "err" or "down" */
} Fact;

static char *
as_text (const KgInfo *info, const char *field)
{
  return g_strdup (kg_info_get_text (info, field));
}

static char *
as_count (const KgInfo *info, const char *field)
{
  double number = kg_info_get_number (info, field);

  return isnan (number) ? NULL : kg_format_count (number);
}

static char *
as_size (const KgInfo *info, const char *field)
{
  double number = kg_info_get_number (info, field);

  return isnan (number) ? NULL : number == 0 ? g_strdup (_ ("None")) : g_format_size (number);
}

static char *
as_duration (const KgInfo *info, const char *field)
{
  double seconds = kg_info_get_number (info, field);

  return isnan (seconds) ? NULL : kg_format_ttl (fmin (seconds, G_MAXINT32) * 1000);
}

static char *
as_time (const KgInfo *info, const char *field)
{
  double seconds = kg_info_get_number (info, field);
  g_autoptr (GDateTime) time =
      seconds > 0 && seconds < G_MAXUINT32 ? g_date_time_new_from_unix_local (seconds) : NULL;

  return time != NULL ? g_date_time_format (time, "%F %T") : NULL;
}

static char *
as_status (const KgInfo *info, const char *field)
{
  const char *status = kg_info_get_text (info, field);

  if (g_str_has_prefix (field, "aof") && kg_info_get_number (info, "aof_enabled") == 0)
    return g_strdup (_ ("Off"));
  return status == NULL ? NULL
                        : g_strdup (g_str_equal (status, "ok") ? _ ("Working") : _ ("Failing"));
}

static char *
as_role (const KgInfo *info, const char *field)
{
  const char *role = kg_info_get_text (info, field);

  return role == NULL ? NULL
                      : g_strdup (g_str_equal (role, "master") ? _ ("Primary") : _ ("Replica"));
}

static char *
as_primary (const KgInfo *info, const char *field)
{
  const char *host = kg_info_get_text (info, field);
  const char *port = kg_info_get_text (info, "master_port");

  return host != NULL ? g_strjoin (":", host, port, NULL) : NULL;
}

static char *
as_replicas (const KgInfo *info, const char *field)
{
  g_autoptr (GString) lines = g_string_new (NULL);

  for (int i = 0;; i++)
    {
      g_autofree char *name = g_strdup_printf ("slave%d", i);
      const char *replica = kg_info_get_text (info, name);
      g_autofree char *host = kg_info_dup_attribute (replica, ',', "ip");
      g_autofree char *port = kg_info_dup_attribute (replica, ',', "port");
      g_autofree char *lag = kg_info_dup_attribute (replica, ',', "lag");

      if (replica == NULL)
        return i > 0 ? g_strdup (g_strchomp (lines->str)) : as_count (info, field);
      g_string_append_printf (lines, _ ("%s:%s, %s s behind\n"), host, port, lag);
    }
}

static char *
as_keyspace_total (const KgInfo *info, const char *attribute)
{
  guint n_fields;
  const KgInfoField *fields = kg_info_get_fields (info, &n_fields);
  guint64 total = 0;

  for (guint i = 0; i < n_fields; i++)
    if (g_ascii_strcasecmp (fields[i].section, "Keyspace") == 0)
      {
        g_autofree char *count = kg_info_dup_attribute (fields[i].value, ',', attribute);

        total += g_ascii_strtoull (count, NULL, 10);
      }
  return kg_format_count (total);
}

static char *
as_hit_rate (const KgInfo *info, const char *field)
{
  double hits = kg_info_get_number (info, field);
  double lookups = hits + kg_info_get_number (info, "keyspace_misses");

  return lookups > 0 ? g_strdup_printf ("%.1f%%", 100 * hits / lookups) : NULL;
}

static const Fact facts[] = {
  { N_ ("Keys"), N_ ("In all databases"), as_keyspace_total, "keys" },
  { NULL, N_ ("With a TTL"), as_keyspace_total, "expires" },
  { NULL, N_ ("Expired since start"), as_count, "expired_keys" },
  { NULL, N_ ("Hit rate since start"), as_hit_rate, "keyspace_hits" },
  { N_ ("Server"), N_ ("Up for"), as_duration, "uptime_in_seconds" },
  { NULL, N_ ("Peak memory"), as_size, "used_memory_peak" },
  { NULL, N_ ("Memory limit"), as_size, "maxmemory" },
  { NULL, N_ ("When full"), as_text, "maxmemory_policy" },
  { N_ ("Persistence"), N_ ("Snapshots"), as_status, "rdb_last_bgsave_status",
    "rdb_last_bgsave_status" },
  { NULL, N_ ("Last saved or started"), as_time, "rdb_last_save_time" },
  { NULL, N_ ("Changes since then"), as_count, "rdb_changes_since_last_save" },
  { NULL, N_ ("Append-only file"), as_status, "aof_last_write_status", "aof_last_write_status" },
  { N_ ("Replication"), N_ ("Role"), as_role, "role" },
  { NULL, N_ ("Primary"), as_primary, "master_host" },
  { NULL, N_ ("Link to primary"), as_text, "master_link_status", "master_link_status" },
  { NULL, N_ ("Replicas"), as_replicas, "connected_slaves" },
};

struct _KgFacts
{
  AdwBin parent_instance;

  GtkLabel *values[G_N_ELEMENTS (facts)];
};

G_DEFINE_FINAL_TYPE (KgFacts, kg_facts, ADW_TYPE_BIN)

void
kg_facts_show (KgFacts *self, const KgInfo *info)
{
  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    {
      g_autofree char *text = facts[i].describe (info, facts[i].field);
      const char *status =
          facts[i].status_field != NULL ? kg_info_get_text (info, facts[i].status_field) : NULL;
      gboolean is_bad = g_strcmp0 (status, "err") == 0 || g_strcmp0 (status, "down") == 0;
      GtkWidget *value = GTK_WIDGET (self->values[i]);

      gtk_label_set_text (self->values[i], text != NULL ? text : "");
      gtk_widget_set_css_classes (value,
                                  (const char *[]){ "numeric", is_bad ? "error" : NULL, NULL });
      gtk_widget_set_visible (gtk_widget_get_parent (value), text != NULL);
    }
}

char *
kg_facts_dup_product (const KgInfo *info)
{
  static const char *const products[][2] = {
    { "Keyglass", "keyglass_version" },
    { "Valkey", "valkey_version" },
    { "Dragonfly", "dragonfly_version" },
    { "Redis", "redis_version" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (products); i++)
    if (kg_info_get_text (info, products[i][1]) != NULL)
      return g_strjoin (" ", products[i][0], kg_info_get_text (info, products[i][1]), NULL);
  return g_strdup (_ ("Server"));
}

static GtkBox *
add_card (GtkFlowBox *cards, const char *title)
{
  GtkWidget *card = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *heading = g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, NULL);

  gtk_widget_add_css_class (heading, "heading");
  gtk_widget_add_css_class (card, "card");
  gtk_widget_add_css_class (card, "facts");
  gtk_box_append (GTK_BOX (card), heading);
  gtk_flow_box_append (cards, card);
  return GTK_BOX (card);
}

static void
kg_facts_class_init (KgFactsClass *klass)
{
}

static void
kg_facts_init (KgFacts *self)
{
  GtkFlowBox *cards =
      g_object_new (GTK_TYPE_FLOW_BOX, "selection-mode", GTK_SELECTION_NONE, "homogeneous", TRUE,
                    "max-children-per-line", 2, "column-spacing", 12, "row-spacing", 12, NULL);
  GtkBox *card = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    {
      GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
      GtkWidget *label =
          g_object_new (GTK_TYPE_LABEL, "label", _ (facts[i].label), "yalign", 0.0, NULL);

      if (facts[i].card != NULL)
        card = add_card (cards, _ (facts[i].card));
      self->values[i] = g_object_new (GTK_TYPE_LABEL, "xalign", 1.0, "hexpand", TRUE, "justify",
                                      GTK_JUSTIFY_RIGHT, "ellipsize", PANGO_ELLIPSIZE_END,
                                      "max-width-chars", 8, NULL);
      gtk_widget_add_css_class (label, "dim-label");
      gtk_box_append (GTK_BOX (line), label);
      gtk_box_append (GTK_BOX (line), GTK_WIDGET (self->values[i]));
      gtk_box_append (card, line);
    }
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (cards));
}
