#include "monitoring/kg-findings.h"

#include "kg-label.h"
#include "monitoring/kg-expiry-chart.h"
#include "monitoring/kg-treemap.h"
#include "widgets/kg-containers.h"
#include "widgets/kg-format.h"

#include <glib/gi18n.h>

#define LABEL_LENGTH 100
#define MAX_TILES 24
#define MIN_TILE_SHARE 0.005
#define KEYS_SHOWN_OF_SPIKE 5

static AdwPreferencesGroup *
new_section (const char *title, const char *description, gboolean is_exact)
{
  GtkWidget *tag = g_object_new (
      GTK_TYPE_LABEL, "label", is_exact ? _ ("Exact") : _ ("Sampled"), "valign", GTK_ALIGN_START,
      "css-classes", (const char *[]){ "certainty", is_exact ? NULL : "sampled", NULL }, NULL);

  return g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title, "description", description,
                       "header-suffix", tag, NULL);
}

static GtkWidget *
new_row (const char *title, const char *figure)
{
  g_autofree char *markup = kg_format_markup (title);
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", markup, "title-lines", 1, NULL);

  kg_row_stop_wrapping (row);
  adw_action_row_add_suffix (row,
                             g_object_new (GTK_TYPE_LABEL, "label", figure, "css-classes",
                                           (const char *[]){ "dim-label", "numeric", NULL }, NULL));
  return GTK_WIDGET (row);
}

static GtkWidget *
link_row (GtkWidget *row, const char *action, GVariant *target)
{
  adw_action_row_add_suffix (ADW_ACTION_ROW (row),
                             gtk_image_new_from_icon_name ("go-next-symbolic"));
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  gtk_actionable_set_action_target_value (GTK_ACTIONABLE (row), target);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), action);
  return row;
}

static GtkWidget *
new_key_row (GBytes *key, const char *figure)
{
  g_autofree char *label =
      kg_label_for_key (g_bytes_get_data (key, NULL), g_bytes_get_size (key), LABEL_LENGTH, NULL);

  return link_row (new_row (label, figure), "workspace.open-key",
                   g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, key, TRUE));
}

static void
add_all_clear (AdwPreferencesGroup *section, const char *text)
{
  GtkWidget *row = new_row (text, "");
  GtkWidget *icon = gtk_image_new_from_icon_name ("object-select-symbolic");

  gtk_widget_add_css_class (icon, "success");
  adw_action_row_add_prefix (ADW_ACTION_ROW (row), icon);
  adw_preferences_group_add (section, row);
}

static char *
dup_prefix_label (KgCensus *census, const KgPrefix *prefix)
{
  g_autofree char *label =
      kg_label_new (kg_census_get_text (census, prefix), prefix->length, LABEL_LENGTH);

  return prefix->length > 0 ? g_strconcat (label, "*", NULL) : g_strdup (_ ("No prefix"));
}

static GVariant *
new_prefix_target (KgCensus *census, const KgPrefix *prefix)
{
  return g_variant_new_take_string (
      g_utf8_make_valid (kg_census_get_text (census, prefix), prefix->length));
}

static char *
format_keys (guint count)
{
  g_autofree char *number = kg_format_count (count);

  return g_strdup_printf (ngettext ("%s key", "%s keys", count), number);
}

static GtkWidget *
add_tile (KgTreemap *map, KgCensus *census, const char *title, const KgPrefix *part)
{
  g_autofree char *keys = format_keys (part->n_keys), *size = g_format_size (part->size);
  g_autofree char *figure =
      g_strjoin ("\n", census->has_sizes ? size : keys, census->has_sizes ? keys : NULL, NULL);

  return kg_treemap_add (map, title, figure, MAX (kg_census_weigh (census, part), 1));
}

static void
link_tile (GtkWidget *tile, KgCensus *census, const KgPrefix *part)
{
  gtk_actionable_set_action_target_value (
      GTK_ACTIONABLE (tile), part->is_loose
                                 ? new_prefix_target (census, part)
                                 : g_variant_new ("(uuu)", part->first, part->end, part->length));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (tile),
                                  part->is_loose ? "workspace.show-prefix" : "doctor.zoom");
}

static GtkWidget *
new_treemap (KgCensus *census, const KgPrefix *prefix, GArray *parts)
{
  KgTreemap *map = g_object_new (KG_TYPE_TREEMAP, NULL);
  KgPrefix rest = { prefix->first, prefix->end, prefix->length, .is_loose = TRUE };
  guint64 total = 0;

  for (guint i = 0; i < parts->len; i++)
    total += kg_census_weigh (census, &g_array_index (parts, KgPrefix, i));
  for (guint i = 0; i < parts->len; i++)
    {
      const KgPrefix *part = &g_array_index (parts, KgPrefix, i);
      g_autofree char *label = NULL;

      if (i >= MAX_TILES || kg_census_weigh (census, part) < total * MIN_TILE_SHARE)
        {
          rest.n_keys += part->n_keys;
          rest.size += part->size;
          continue;
        }
      label = dup_prefix_label (census, part);
      link_tile (add_tile (map, census, label, part), census, part);
    }
  if (rest.n_keys > 0)
    link_tile (add_tile (map, census, _ ("Smaller prefixes"), &rest), census, &rest);
  return GTK_WIDGET (map);
}

static GtkWidget *
new_zoom_bar (KgCensus *census, const KgPrefix *prefix)
{
  GtkWidget *bar = g_object_new (GTK_TYPE_BOX, "spacing", 12, "margin-bottom", 6, NULL);
  g_autofree char *label = dup_prefix_label (census, prefix);

  gtk_box_append (GTK_BOX (bar), g_object_new (GTK_TYPE_BUTTON, "label",
                                               C_ ("to the enclosing prefix", "Zoom Out"),
                                               "action-name", "doctor.zoom-out", NULL));
  gtk_box_append (GTK_BOX (bar), g_object_new (GTK_TYPE_LABEL, "label", label, "hexpand", TRUE,
                                               "ellipsize", PANGO_ELLIPSIZE_START, NULL));
  gtk_box_append (GTK_BOX (bar), g_object_new (GTK_TYPE_BUTTON, "label", _ ("Show Keys"),
                                               "action-target", new_prefix_target (census, prefix),
                                               "action-name", "workspace.show-prefix", NULL));
  return bar;
}

GtkWidget *
kg_findings_new_memory (KgCensus *census, const KgPrefix *prefix, GArray *parts)
{
  AdwPreferencesGroup *section = new_section (
      census->has_sizes ? _ ("Memory by Prefix") : _ ("Keys by Prefix"),
      census->has_sizes
          ? _ ("Sizes are the server’s own estimates. Click a prefix to look inside.")
          : _ ("This server does not allow MEMORY USAGE, so areas show numbers of keys."),
      census->is_complete);

  if (prefix->length > 0)
    adw_preferences_group_add (section, new_zoom_bar (census, prefix));
  adw_preferences_group_add (section, new_treemap (census, prefix, parts));
  return GTK_WIDGET (section);
}

static GtkWidget *
new_spike_row (KgCensus *census, guint index)
{
  const KgSpike *spike = &g_array_index (census->spikes, KgSpike, index);
  KgCensusKey **keys = (KgCensusKey **) census->expiring->pdata + spike->first;
  guint count = spike->end - spike->first;
  int seconds = (keys[count - 1]->deadline - keys[0]->deadline) / 1000 + 1;
  g_autofree char *number = kg_format_count (count);
  g_autofree char *wait = kg_format_ttl (keys[0]->deadline - census->time);
  g_autofree char *title = g_strdup_printf (_ ("%s keys expire within %d s"), number, seconds);
  g_autoptr (GDateTime) start = g_date_time_new_from_unix_local (keys[0]->deadline / 1000);
  g_autofree char *time = start != NULL ? g_date_time_format (start, "%F %T") : g_strdup ("–");
  g_autofree char *subtitle = g_strdup_printf (_ ("At %s, in %s"), time, wait);
  AdwExpanderRow *row =
      g_object_new (ADW_TYPE_EXPANDER_ROW, "title", title, "subtitle", subtitle, NULL);

  adw_expander_row_add_prefix (row, g_object_new (GTK_TYPE_IMAGE, "icon-name",
                                                  "dialog-warning-symbolic", "css-classes",
                                                  (const char *[]){ "error", NULL }, NULL));
  adw_expander_row_add_action (
      row, g_object_new (GTK_TYPE_BUTTON, "label", _ ("Spread These TTLs…"), "valign",
                         GTK_ALIGN_CENTER, "action-target", g_variant_new_uint32 (index),
                         "action-name", "doctor.spread", NULL));
  for (guint i = 0; i < KEYS_SHOWN_OF_SPIKE; i++)
    {
      const KgCensusKey *key = keys[(count - 1) * i / (KEYS_SHOWN_OF_SPIKE - 1)];
      g_autoptr (GBytes) name = kg_key_name_dup_bytes (key->name);
      g_autofree char *ttl = kg_format_ttl (key->deadline - census->time);

      adw_expander_row_add_row (row, new_key_row (name, ttl));
    }
  return GTK_WIDGET (row);
}

GtkWidget *
kg_findings_new_expiries (KgCensus *census)
{
  AdwPreferencesGroup *section = new_section (
      _ ("Avalanche"),
      _ ("When many keys expire together, their reads all reach your database at once. Add a random time to each TTL where the keys are written."),
      census->is_complete);

  for (guint i = 0; i < census->spikes->len; i++)
    adw_preferences_group_add (section, new_spike_row (census, i));
  if (census->spikes->len == 0)
    add_all_clear (section, _ ("No spike of expiries is coming"));
  if (census->expiring->len > 0)
    {
      GtkWidget *chart = kg_expiry_chart_new (census);

      gtk_widget_set_margin_top (chart, 12);
      adw_preferences_group_add (section, chart);
    }
  return GTK_WIDGET (section);
}

GtkWidget *
kg_findings_new_biggest (KgCensus *census)
{
  AdwPreferencesGroup *section = new_section (
      _ ("Biggest Keys"),
      _ ("Reading a big key whole holds up every other client. Split it, or read it in pages."),
      census->is_complete);

  for (guint i = 0; i < census->biggest->len; i++)
    {
      const KgCensusKey *key = census->biggest->pdata[i];
      g_autoptr (GBytes) name = kg_key_name_dup_bytes (key->name);
      g_autofree char *size = g_format_size (key->size);

      adw_preferences_group_add (section, new_key_row (name, size));
    }
  gtk_widget_set_visible (GTK_WIDGET (section), census->has_sizes);
  return GTK_WIDGET (section);
}

GtkWidget *
kg_findings_new_lasting (KgCensus *census)
{
  AdwPreferencesGroup *section = new_section (
      _ ("Prefixes Without a TTL"),
      _ ("These keys stay until something deletes them. If they are only a cache, give them a TTL."),
      census->is_complete);

  for (guint i = 0; i < census->lasting->len; i++)
    {
      const KgPrefix *prefix = &g_array_index (census->lasting, KgPrefix, i);
      g_autofree char *label = dup_prefix_label (census, prefix),
                      *keys = format_keys (prefix->n_keys);
      g_autofree char *lasting = kg_format_count (prefix->n_lasting);
      g_autofree char *share = g_strdup_printf (_ ("%s of %s"), lasting, keys);
      g_autofree char *size = census->has_sizes ? g_format_size (prefix->lasting_size) : NULL;
      g_autofree char *figure =
          g_strjoin (" · ", prefix->n_lasting < prefix->n_keys ? share : keys, size, NULL);

      adw_preferences_group_add (section,
                                 link_row (new_row (label, figure), "workspace.show-prefix",
                                           new_prefix_target (census, prefix)));
    }
  if (census->lasting->len == 0)
    add_all_clear (section, _ ("Every key has a TTL"));
  return GTK_WIDGET (section);
}

GtkWidget *
kg_findings_new_missed (KgTraffic *traffic)
{
  AdwPreferencesGroup *section = new_section (
      _ ("Penetration"),
      _ ("A key that is asked for and never stored sends each read on to your database. Cache an empty value for a short time, or check a Bloom filter first."),
      FALSE);

  for (guint i = 0; i < traffic->missed->len; i++)
    {
      const KgBusyKey *busy = &g_array_index (traffic->missed, KgBusyKey, i);
      g_autofree char *reads = kg_format_count (busy->n_reads);
      g_autofree char *figure = g_strdup_printf (_ ("%s misses"), reads);

      adw_preferences_group_add (section, new_key_row (busy->key, figure));
    }
  if (traffic->missed->len == 0)
    add_all_clear (section, _ ("No key was missed again and again"));
  return GTK_WIDGET (section);
}

GtkWidget *
kg_findings_new_hot (KgTraffic *traffic)
{
  AdwPreferencesGroup *section = new_section (
      _ ("Breakdown"),
      _ ("When a hot key expires, all its readers rebuild it at once. Refresh it before it expires, or let one reader do so under a lock."),
      FALSE);

  for (guint i = 0; i < traffic->hot->len; i++)
    {
      const KgBusyKey *busy = &g_array_index (traffic->hot, KgBusyKey, i);
      g_autofree char *reads = kg_format_count (busy->n_reads), *ttl = kg_format_ttl (busy->ttl);
      g_autofree char *figure = g_strdup_printf (_ ("%s reads · expires in %s"), reads, ttl);

      adw_preferences_group_add (section, new_key_row (busy->key, figure));
    }
  if (traffic->hot->len == 0)
    add_all_clear (section, _ ("No hot key is about to expire"));
  return GTK_WIDGET (section);
}
