#include "kg-info.h"

#include <math.h>

struct KgInfo
{
  GStrv lines; /* the fields point into these */
  GArray *fields;
};

static const char *const metric_fields[KG_N_METRICS] = {
  [KG_METRIC_OPERATIONS] = "total_commands_processed",
  [KG_METRIC_MEMORY] = "used_memory",
  [KG_METRIC_HIT_RATE] = "keyspace_hits",
  [KG_METRIC_CLIENTS] = "connected_clients",
  [KG_METRIC_NETWORK] = "total_net_input_bytes",
  [KG_METRIC_EVICTIONS] = "evicted_keys",
};

KgInfo *
kg_info_new (const char *text)
{
  KgInfo *self = g_new (KgInfo, 1);
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  const char *section = "";

  self->lines = g_strsplit_set (valid, "\r\n", -1);
  self->fields = g_array_new (FALSE, FALSE, sizeof (KgInfoField));
  for (char **line = self->lines; *line != NULL; line++)
    {
      char *colon = strchr (*line, ':');

      if (**line == '#')
        section = g_strstrip (*line + 1);
      else if (colon != NULL)
        {
          KgInfoField field = { section, *line, colon + 1 };

          *colon = '\0';
          g_array_append_val (self->fields, field);
        }
    }
  return self;
}

void
kg_info_free (KgInfo *self)
{
  g_strfreev (self->lines);
  g_array_unref (self->fields);
  g_free (self);
}

const KgInfoField *
kg_info_get_fields (const KgInfo *self, guint *n_fields)
{
  *n_fields = self->fields->len;
  return (const KgInfoField *) self->fields->data;
}

const char *
kg_info_get_text (const KgInfo *self, const char *name)
{
  for (guint i = 0; i < self->fields->len; i++)
    if (g_str_equal (g_array_index (self->fields, KgInfoField, i).name, name))
      return g_array_index (self->fields, KgInfoField, i).value;
  return NULL;
}

double
kg_info_get_number (const KgInfo *self, const char *name)
{
  const char *text = kg_info_get_text (self, name);
  guint64 number;

  return text != NULL && g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT64, &number, NULL)
             ? (double) number
             : NAN;
}

char *
kg_info_dup_attribute (const char *list, char separator, const char *name)
{
  gsize length = strlen (name);

  for (const char *item = list; item != NULL;)
    {
      const char *end = strchr (item, separator);

      if (strncmp (item, name, length) == 0 && item[length] == '=')
        return g_utf8_make_valid (item + length + 1, end != NULL ? end - (item + length + 1) : -1);
      item = end != NULL ? end + 1 : NULL;
    }
  return g_strdup ("");
}

static double
sum (GPtrArray *infos, const char *name)
{
  double total = 0;

  for (guint i = 0; i < infos->len; i++)
    total += kg_info_get_number (infos->pdata[i], name);
  return total;
}

static double
growth (GPtrArray *before, GPtrArray *now, const char *name)
{
  double total = 0;

  if (before == NULL || before->len != now->len)
    return NAN;
  for (guint i = 0; i < now->len; i++)
    {
      const KgInfo *old = before->pdata[i], *new = now->pdata[i];
      double change = kg_info_get_number (new, name) - kg_info_get_number (old, name);

      if (change < 0
          || g_strcmp0 (kg_info_get_text (old, "run_id"), kg_info_get_text (new, "run_id")) != 0)
        return NAN;
      total += change;
    }
  return total;
}

double
kg_info_measure (KgMetric metric, GPtrArray *before, GPtrArray *now, double seconds)
{
  double change, lookups;

  if (metric == KG_METRIC_MEMORY || metric == KG_METRIC_CLIENTS)
    return sum (now, metric_fields[metric]);
  change = growth (before, now, metric_fields[metric]);
  if (metric == KG_METRIC_HIT_RATE)
    {
      lookups = change + growth (before, now, "keyspace_misses");
      return lookups > 0 ? 100 * change / lookups : NAN;
    }
  if (metric == KG_METRIC_NETWORK)
    change += growth (before, now, "total_net_output_bytes");
  return seconds > 0 ? change / seconds : NAN;
}

gboolean
kg_info_has_metric (const KgInfo *self, KgMetric metric)
{
  return !isnan (kg_info_get_number (self, metric_fields[metric]));
}
