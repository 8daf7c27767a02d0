#include "monitoring/kg-topology-page.h"

#include "kg-map.h"
#include "kg-roster.h"
#include "monitoring/kg-topology-slots.h"
#include "widgets/kg-containers.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define REFRESH_SECONDS 2

typedef struct
{
  AdwActionRow *row;
  GtkLabel *health;
} Line;

struct _KgTopologyPage
{
  AdwBin parent_instance;

  GtkLabel *title;
  GtkLabel *summary;
  GtkStack *states;
  AdwStatusPage *lack;
  GtkBox *groups;

  KgSession *session;
  KgRoster *roster;
  GArray *lines; /* Line, one for each member. */
  char *layout;  /* What the groups were built for. While it holds, focus and scrolling stay. */
  guint timer;
  guint update;
};

G_DEFINE_FINAL_TYPE (KgTopologyPage, kg_topology_page, ADW_TYPE_BIN)

static gboolean
is_cluster (KgTopologyPage *self)
{
  return kg_session_get_topology (self->session) == KG_TOPOLOGY_CLUSTER;
}

static gboolean
is_out_of_reach (const KgMember *member)
{
  return member->error != NULL && !g_error_matches (member->error, KG_ERROR, KG_ERROR_UNAVAILABLE);
}

/* Sets @style to the class that colours the words. */
static char *
describe_health (const KgMember *member, const char **style)
{
  g_autofree char *lag = g_format_size (MAX (member->lag, 0));

  *style = "error";
  if (member->is_failing)
    return g_strdup (_ ("Down"));
  *style = "warning";
  if (is_out_of_reach (member))
    return g_strdup (_ ("Cannot be reached"));
  if (member->role == KG_ROLE_REPLICA && member->is_link_down)
    return g_strdup (_ ("Not in sync"));
  *style = "dim-label";
  if (member->role == KG_ROLE_REPLICA && member->lag > 0)
    return g_strdup_printf (_ ("%s behind"), lag);
  *style = "success";
  return g_strdup (member->role == KG_ROLE_REPLICA && member->lag == 0 ? _ ("In sync") : _ ("Up"));
}

static void
show_member (KgTopologyPage *self, const KgMember *member, const Line *line)
{
  const char *role = member->role == KG_ROLE_REPLICA ? _ ("Replica")
                     : is_cluster (self)             ? _ ("Primary")
                                                     : _ ("Master");
  g_autoptr (GString) facts = g_string_new (member->role != KG_ROLE_SENTINEL ? role : "");
  g_autofree char *n_keys = kg_format_count (MAX (member->n_keys, 0));
  g_autofree char *memory = g_format_size (MAX (member->memory, 0));
  g_autofree char *markup = NULL;
  const char *style;
  g_autofree char *health = describe_health (member, &style);

  if (member->n_keys >= 0)
    g_string_append_printf (g_string_append (facts, " · "),
                            ngettext ("%s key", "%s keys", member->n_keys), n_keys);
  if (member->memory >= 0)
    g_string_append_printf (facts, " · %s", memory);
  if (member->error != NULL)
    g_string_append_printf (facts, " · %s",
                            is_out_of_reach (member) ? member->error->message
                                                     : _ ("No figures without INFO"));
  markup = kg_format_markup (facts->str);
  adw_action_row_set_subtitle (line->row, markup);
  gtk_label_set_text (line->health, health);
  gtk_widget_set_css_classes (GTK_WIDGET (line->health),
                              (const char *[]){ "numeric", style, NULL });
}

static AdwPreferencesGroup *
add_group (KgTopologyPage *self, const KgMember *first, guint number)
{
  AdwPreferencesGroup *group = ADW_PREFERENCES_GROUP (adw_preferences_group_new ());
  g_autofree char *shard = g_strdup_printf (_ ("Shard %u"), number);
  g_autofree char *slots = kg_topology_slots_describe (first->slots);

  if (is_cluster (self) && first->slots->len == 0)
    adw_preferences_group_set_title (group, _ ("Without Slots"));
  else if (is_cluster (self))
    {
      adw_preferences_group_set_title (group, shard);
      adw_preferences_group_set_description (group, slots);
      adw_preferences_group_set_header_suffix (group, kg_topology_slots_new_bar (first->slots));
    }
  else
    adw_preferences_group_set_title (group, first->role == KG_ROLE_SENTINEL ? _ ("Sentinels")
                                                                            : _ ("Data Servers"));
  gtk_box_append (self->groups, GTK_WIDGET (group));
  return group;
}

static void
build_groups (KgTopologyPage *self, GPtrArray *members)
{
  AdwPreferencesGroup *group = NULL;
  KgMemberRole previous = KG_ROLE_PRIMARY;
  guint n_groups = 0;

  kg_box_clear (self->groups);
  g_array_set_size (self->lines, 0);

  for (guint i = 0; i < members->len; i++)
    {
      const KgMember *member = members->pdata[i];
      g_autofree char *title = kg_format_markup (member->address);
      Line line = { g_object_new (ADW_TYPE_ACTION_ROW, "title", title, NULL),
                    GTK_LABEL (gtk_label_new (NULL)) };

      if (member->role == KG_ROLE_PRIMARY
          || (member->role == KG_ROLE_SENTINEL && previous != KG_ROLE_SENTINEL))
        group = add_group (self, member, ++n_groups);
      previous = member->role;
      adw_action_row_add_suffix (line.row, GTK_WIDGET (line.health));
      adw_preferences_group_add (group, GTK_WIDGET (line.row));
      g_array_append_val (self->lines, line);
    }
}

static char *
describe_layout (GPtrArray *members)
{
  GString *layout = g_string_new (NULL);

  for (guint i = 0; i < members->len; i++)
    {
      const KgMember *member = members->pdata[i];
      g_autofree char *slots = kg_topology_slots_describe (member->slots);

      g_string_append_printf (layout, "%d %s %s\n", member->role, member->address, slots);
    }
  return g_string_free (layout, FALSE);
}

static void
show_summary (KgTopologyPage *self, GPtrArray *members, const GError *error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  guint n_unserved = is_cluster (self) ? KG_N_SLOTS : 0;
  guint n_down = 0;

  for (guint i = 0; i < members->len; i++)
    {
      const KgMember *member = members->pdata[i];

      n_down += member->is_failing;
      n_unserved -=
          member->is_failing ? 0 : MIN (n_unserved, kg_topology_slots_count (member->slots));
    }

  g_string_printf (text, ngettext ("%u server", "%u servers", members->len), members->len);
  if (n_down > 0)
    g_string_append_printf (g_string_append (text, " · "),
                            ngettext ("%u is down", "%u are down", n_down), n_down);
  if (n_unserved > 0)
    {
      g_autofree char *count = kg_format_count (n_unserved);

      g_string_append_printf (
          g_string_append (text, " · "),
          ngettext ("%s slot is not served", "%s slots are not served", n_unserved), count);
    }
  else if (is_cluster (self))
    g_string_append_printf (text, " · %s", _ ("All slots are served"));

  gtk_label_set_text (self->summary, error != NULL ? error->message : text->str);
  gtk_widget_set_css_classes (
      GTK_WIDGET (self->summary),
      (const char *[]){ error != NULL || n_down + n_unserved > 0 ? "error" : "dim-label", NULL });
}

static gboolean
update_cb (gpointer user_data)
{
  KgTopologyPage *self = user_data;
  GPtrArray *members = kg_roster_get_members (self->roster);
  const GError *error = kg_roster_get_error (self->roster);
  char *layout = describe_layout (members);

  self->update = 0;
  if (g_strcmp0 (layout, self->layout) != 0)
    build_groups (self, members);
  g_free (self->layout);
  self->layout = layout;
  for (guint i = 0; i < members->len; i++)
    show_member (self, members->pdata[i], &g_array_index (self->lines, Line, i));

  if (members->len > 0)
    show_summary (self, members, error);
  else if (error != NULL)
    {
      g_autofree char *cause = kg_format_markup (error->message);

      adw_status_page_set_description (self->lack, cause);
    }
  gtk_stack_set_visible_child_name (self->states, members->len > 0 ? "groups" : "lack");
  return G_SOURCE_REMOVE;
}

/* Every server of a large Cluster answers at about the same time. */
static void
roster_changed_cb (KgTopologyPage *self)
{
  if (self->update == 0)
    self->update = g_idle_add (update_cb, self);
}

static gboolean
refresh_cb (gpointer roster)
{
  kg_roster_refresh (roster);
  return G_SOURCE_CONTINUE;
}

static void
kg_topology_page_map (GtkWidget *widget)
{
  KgTopologyPage *self = KG_TOPOLOGY_PAGE (widget);

  GTK_WIDGET_CLASS (kg_topology_page_parent_class)->map (widget);
  kg_roster_refresh (self->roster);
  self->timer = g_timeout_add_seconds (REFRESH_SECONDS, refresh_cb, self->roster);
}

static void
kg_topology_page_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&KG_TOPOLOGY_PAGE (widget)->timer, g_source_remove);
  GTK_WIDGET_CLASS (kg_topology_page_parent_class)->unmap (widget);
}

static void
kg_topology_page_dispose (GObject *object)
{
  KgTopologyPage *self = KG_TOPOLOGY_PAGE (object);

  if (self->roster != NULL)
    g_signal_handlers_disconnect_by_data (self->roster, self);
  g_clear_handle_id (&self->update, g_source_remove);
  g_clear_object (&self->roster);
  g_clear_pointer (&self->lines, g_array_unref);
  g_clear_pointer (&self->layout, g_free);
  G_OBJECT_CLASS (kg_topology_page_parent_class)->dispose (object);
}

static void
kg_topology_page_class_init (KgTopologyPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = kg_topology_page_dispose;
  widget_class->map = kg_topology_page_map;
  widget_class->unmap = kg_topology_page_unmap;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/kg-topology-page.ui");
  gtk_widget_class_bind_template_child (widget_class, KgTopologyPage, title);
  gtk_widget_class_bind_template_child (widget_class, KgTopologyPage, summary);
  gtk_widget_class_bind_template_child (widget_class, KgTopologyPage, states);
  gtk_widget_class_bind_template_child (widget_class, KgTopologyPage, lack);
  gtk_widget_class_bind_template_child (widget_class, KgTopologyPage, groups);
}

static void
kg_topology_page_init (KgTopologyPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->lines = g_array_new (FALSE, FALSE, sizeof (Line));
}

GtkWidget *
kg_topology_page_new (KgDatabase *database)
{
  KgTopologyPage *self = g_object_new (KG_TYPE_TOPOLOGY_PAGE, NULL);
  KgSession *session = self->session = kg_database_get_session (database);
  g_autofree char *title =
      is_cluster (self) ? g_strdup (_ ("Cluster"))
                        : g_strdup_printf (_ ("Sentinel Group “%s”"),
                                           kg_session_get_profile (session)->sentinel_master);

  gtk_label_set_text (self->title, title);
  self->roster = kg_roster_new (session);
  g_signal_connect_swapped (self->roster, "changed", G_CALLBACK (roster_changed_cb), self);
  return GTK_WIDGET (self);
}

gboolean
kg_topology_page_suits (KgSession *session)
{
  return kg_session_get_topology (session) != KG_TOPOLOGY_SINGLE;
}
