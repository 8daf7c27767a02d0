/* Loading keys into the tree, and moving about in them. Targets are for a million keys, and grow in
 * proportion beyond that. */

#include "window-scene.h"

#include "editors/value/kg-value-view.h"

#include <math.h>

#define KEYS_PER_SCRIPT 100000

/* A longer name is allowed the memory that it takes beyond this. */
#define USUAL_NAME_LENGTH 32

/* A name is a Lua expression of i, which counts from 0, and of h, a hash of that in hexadecimal. */
static const struct
{
  const char *kind;
  const char *name;
} shapes[] = {
  { "shop", NULL },
  { "plain", "h:sub(1, 32)" },
  { "one-folder", "'session:' .. h:sub(1, 8) .. '-' .. h:sub(9, 12) .. '-' .. h:sub(13, 32)" },
  { "folder-each", "'user:' .. i .. ':profile'" },
  { "deep", "'a:b:c:d:e:f:' .. h:sub(1, 12):gsub('.', '%0:') .. i" },
  { "long", "'page:https://shop.example/' .. ('catalogue/'):rep(14) .. h .. '?n=' .. i" },
  { "java", "struct.pack('>I4BI2c0', 0xaced0005, 0x74, #('user:' .. i), 'user:' .. i)" },
  { "chinese", "({ '订单', '用户:会话', '商品:库存' })[i % 3 + 1] .. ':华东仓' .. i" },
};

static void
populate (Scene *self, const char *name)
{
  static const char *const prefixes[] = { "order", "product:sku", "user" };
  guint third = self->n_keys / 3;

  /* By redis-cli, which waits as long as it takes. */
  for (gsize i = 0; name == NULL && i < G_N_ELEMENTS (prefixes); i++)
    test_shell_run ("/", "'%s' -p %u DEBUG POPULATE %u %s", self->cli, self->redis->port,
                    i == 0 ? self->n_keys - 2 * third : third, prefixes[i]);
  for (guint first = 0; name != NULL && first < self->n_keys; first += KEYS_PER_SCRIPT)
    test_run (
        self->database, "EVAL \"for i = %u, %u do local h = %s redis.call('SET', %s, 1) end\" 0",
        first, MIN (first + KEYS_PER_SCRIPT, self->n_keys) - 1,
        strstr (name, "h:") != NULL || strstr (name, " h ") != NULL ? "redis.sha1hex(i)" : "0",
        name);
}

static double
in_proportion (Scene *self, double target)
{
  return target * MAX (self->n_keys / 1e6, 1);
}

static KgKeyLayout *
get_layout (Scene *self)
{
  return kg_key_tree_get_layout (self->browser->tree);
}

static double
count_extra_megabytes (Scene *self)
{
  KgKeyList *keys = kg_key_layout_get_keys (get_layout (self));
  guint64 n_bytes = 0;

  for (guint i = 0; i < keys->length; i++)
    n_bytes += MAX (keys->names[i]->length, USUAL_NAME_LENGTH) - USUAL_NAME_LENGTH;
  return round ((double) n_bytes / 1e6);
}

static void
time_loading (Scene *self)
{
  double theirs = self->delay == NULL ? scene_time_cli (self, "--scan --count 1000") : 0;
  double memory, ours;

  scene_start (self);
  memory = scene_get_peak_memory ("self");
  scene_connect (self);
  scene_wait_for_list (self);
  ours = scene_report (self, "Connect and load the keys");
  g_assert_cmpuint (kg_key_tree_get_n_known (self->browser->tree), ==, self->n_keys);
  if (self->delay == NULL)
    stopwatch_judge ("times redis-cli --scan", ours / theirs, "x", 2);
  stopwatch_judge ("more memory", scene_get_peak_memory ("self") - memory, "MB",
                   in_proportion (self, 80) + count_extra_megabytes (self));
}

static void
end_step (Scene *self, const char *work)
{
  scene_wait_for_list (self);
  stopwatch_judge ("time", stopwatch_report (work), "ms", in_proportion (self, 100));
}

static void
time_filter (Scene *self, const char *work, const char *text)
{
  scene_start (self);
  gtk_editable_set_text (self->browser->filter_entry, text);
  end_step (self, work);
}

/* The rows that GTK draws must be the last, however tall the list. */
static void
time_jumping (Scene *self, GtkWidget *list)
{
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (list));
  KgKeyRow last =
      kg_key_layout_get_row (get_layout (self), kg_key_layout_get_n_rows (get_layout (self)) - 1);
  g_autofree char *label =
      g_strdup_printf ("%.*s*", (int) MIN (last.name->length, 150), last.name->text);

  scene_start (self);
  gtk_adjustment_set_value (adjustment, gtk_adjustment_get_upper (adjustment));
  test_ui_wait_for (list, label);
  end_step (self, "Jump to the end");
}

static void
time_browsing (Scene *self)
{
  GtkWidget *list = test_ui_find_type (self->browser, GTK_TYPE_LIST_VIEW);
  GActionGroup *actions = G_ACTION_GROUP (self->browser->actions);

  if (kg_key_layout_get_row (get_layout (self), 0).is_folder)
    {
      scene_start (self);
      g_signal_emit_by_name (list, "activate", 0);
      end_step (self, "Open the first folder");
    }
  time_filter (self, "Filter: a few match", "12345");
  time_filter (self, "Filter: most match", "1");
  time_filter (self, "Clear the filter", "");

  scene_start (self);
  g_action_group_activate_action (actions, "flat", NULL);
  end_step (self, "Show a flat list");
  time_jumping (self, list);

  scene_start (self);
  gtk_widget_activate_action (list, "list.select-all", NULL);
  gtk_widget_activate_action (list, "list.select-item", "(ubb)", self->n_keys / 2, TRUE, FALSE);
  g_action_group_activate_action (actions, "export", NULL);
  test_ui_wait_for (NULL, "Affected keys");
  stopwatch_report ("Ask to export all keys but one");
  test_ui_click (NULL, "Cancel");

  test_run (self->database, "FLUSHALL ASYNC");
  scene_start (self);
  kg_browser_refresh (self->browser);
  scene_wait_for_list (self);
  stopwatch_report ("Let go of them");
}

static gboolean
shows_value (Scene *self)
{
  GtkWidget *view = test_ui_find_type (self->window->window, KG_TYPE_VALUE_VIEW);

  return view != NULL && !kg_value_view_get_busy (KG_VALUE_VIEW (view));
}

static void
let_replies_come (void)
{
  gint64 end = g_get_monotonic_time () + G_TIME_SPAN_SECOND / 2;

  test_ui_wait_until (g_get_monotonic_time () > end);
}

/* Whatever is asked in the moments after the value shows counts too. */
static void
count_trips_to_open (Scene *self, const char *work, const char *name)
{
  g_autoptr (GBytes) key = g_bytes_new (name, strlen (name));

  kg_browser_reveal (self->browser, key);
  let_replies_come ();
  scene_start (self);
  kg_browser_choose_key (self->browser, key, FALSE);
  test_ui_wait_until (shows_value (self));
  stopwatch_report (work);
  let_replies_come ();
  stopwatch_judge ("round trips", test_delay_take_round_trips (self->delay), "", 3);
}

static void
open_keys (Scene *self)
{
  test_run (self->database, "SET small-string text");
  test_run (self->database, "HSET small-hash a 1");
  test_run (self->database, "EVAL \"for i = 1, 1e5 do redis.call('RPUSH', 'list', i) end\" 0");
  test_run (self->database, "EVAL \"for i = 1, 1e5 do redis.call('HSET', 'hash', i, i) end\" 0");
  kg_browser_refresh (self->browser);
  scene_wait_for_list (self);
  count_trips_to_open (self, "Open a string", "small-string");
  count_trips_to_open (self, "Open a hash", "small-hash");
  count_trips_to_open (self, "Open a long list", "list");
  count_trips_to_open (self, "Open a large hash", "hash");
}

gboolean
scene_time_tree (Scene *self, const char *kind)
{
  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++)
    if (g_str_equal (kind, shapes[i].kind))
      {
        populate (self, shapes[i].name);
        time_loading (self);
        (self->delay != NULL ? open_keys : time_browsing) (self);
        return TRUE;
      }
  return FALSE;
}
