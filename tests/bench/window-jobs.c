/* Work on every key, beside the same commands through redis-cli --pipe from a file made beforehand.
 */

#include "window-scene.h"

#include "kg-deletion.h"
#include "kg-transfer.h"

#include <glib/gstdio.h>

/* Keys named PREFIX:0 and so on, which hold the same. */
typedef struct
{
  const char *prefix;
  guint count;
  const char *read; /* With K for the key. */
  const char *fill; /* Lua for the key k; NULL for DEBUG POPULATE. */
} Group;

typedef struct
{
  Scene *scene;
  const Group *groups;
  char *file;
  double reading; /* What redis-cli takes to read every key. */
} Jobs;

static void
populate (Jobs *self)
{
  for (const Group *group = self->groups; group->prefix != NULL; group++)
    if (group->fill == NULL)
      test_run (self->scene->database, "DEBUG POPULATE %u %s", group->count, group->prefix);
    else
      test_run (self->scene->database, "EVAL \"for i = 0, %u do local k = '%s:' .. i %s end\" 0",
                group->count - 1, group->prefix, group->fill);
}

static void
append_word (GString *text, const char *data, gsize size)
{
  char header[24];

  g_string_append_len (text, header, g_snprintf (header, sizeof header, "$%zu\r\n", size));
  g_string_append (g_string_append_len (text, data, size), "\r\n");
}

/* In @command, K stands for each key of @group, K100 for a hundred at a time, and V for their DUMP
 * payload. */
static void
append_commands (Jobs *self, GString *text, const Group *group, const char *command)
{
  g_auto (GStrv) words = g_strsplit (command, " ", -1);
  g_autoptr (GString) head = g_string_new (NULL);
  g_autoptr (GString) tail = g_string_new (NULL);
  guint n_others = g_strv_length (words) - 1, most = 1;
  GString *part = head;

  for (char **word = words; *word != NULL; word++)
    if (**word == 'K')
      {
        most = MAX (g_ascii_strtoull (*word + 1, NULL, 10), 1);
        part = tail;
      }
    else if (g_str_equal (*word, "V"))
      {
        g_autoptr (KgReply) dump = test_query (self->scene->database, "DUMP %s:0", group->prefix);
        gsize size;
        const char *payload = kg_reply_get_data (dump, &size);

        append_word (part, payload, size);
      }
    else
      append_word (part, *word, strlen (*word));

  for (guint i = 0; i < group->count;)
    {
      guint end = MIN (i + most, group->count);
      char word[64];

      g_string_append_len (text, word,
                           g_snprintf (word, sizeof word, "*%u\r\n", n_others + end - i));
      g_string_append_len (text, head->str, head->len);
      for (; i < end; i++)
        append_word (text, word, g_snprintf (word, sizeof word, "%s:%u", group->prefix, i));
      g_string_append_len (text, tail->str, tail->len);
    }
}

/* @commands have commas between them. READ stands for each group's own way to read a value. */
static double
time_pipe (Jobs *self, const char *commands)
{
  g_autofree char *path = g_build_filename (self->scene->redis->folder, "commands", NULL);
  g_auto (GStrv) list = g_strsplit (commands, ",", -1);
  g_autoptr (GString) text = g_string_new (NULL);

  for (char **command = list; *command != NULL; command++)
    {
      g_string_append (text, g_str_has_prefix (*command, "RESTORE") ? "SELECT 1\r\n" : "");
      for (const Group *group = self->groups; group->prefix != NULL; group++)
        append_commands (self, text, group,
                         g_str_equal (*command, "READ") ? group->read : *command);
    }
  g_remove (path);
  g_assert_true (g_file_set_contents_full (path, text->str, text->len, 0, 0600, NULL));
  return scene_time_cli (self->scene, "--pipe < commands");
}

static void
judge (double ours, double theirs)
{
  stopwatch_judge ("times redis-cli --pipe", ours / theirs, "x", 2);
}

static void
compare (Jobs *self, double ours, const char *commands)
{
  if (self->scene->delay == NULL)
    judge (ours, time_pipe (self, commands));
}

static void
ask (Jobs *self, const char *action)
{
  scene_wait_for_list (self->scene);
  g_action_group_activate_action (G_ACTION_GROUP (self->scene->browser->actions), action, NULL);
}

static double
await_job (Jobs *self, const char *work)
{
  scene_wait_until (kg_browser_has_jobs (self->scene->browser));
  scene_wait_until (!kg_browser_has_jobs (self->scene->browser));
  return scene_report (self->scene, work);
}

static double
time_job (Jobs *self, const char *button, const char *work)
{
  test_ui_wait_for (NULL, button);
  scene_start (self->scene);
  test_ui_click (NULL, button);
  return await_job (self, work);
}

static void
time_exporting (Jobs *self)
{
  double ours;

  ask (self, "export-all");
  test_ui_click (NULL, "Export…");
  test_ui_choose_file (self->file);
  stopwatch_start ();
  ours = await_job (self, "Export as JSON Lines");
  if (self->scene->delay == NULL)
    judge (ours, self->reading = time_pipe (self, "PTTL K,MEMORY USAGE K,TYPE K,READ"));
}

static void
time_searching (Jobs *self)
{
  double ours;

  ask (self, "search-all");
  test_ui_type (NULL, "Text to Find", "value:12345");
  ours = time_job (self, "Search", "Search inside values");
  if (self->scene->delay == NULL)
    judge (ours, self->reading);
  ask (self, "end-search");
}

static void
time_copying (Jobs *self)
{
  Scene *scene = self->scene;
  g_autoptr (KgDatabase) target = kg_database_new (kg_database_get_session (scene->database), 1);
  double ours;

  ask (self, "copy-to-all");
  test_ui_type (NULL, "To Database", "1");
  ours = time_job (self, "Copy", "Copy to another database");
  g_assert_cmpint (test_query_integer (target, "DBSIZE"), ==, scene->n_keys);
  test_run (target, "FLUSHDB");
  scene_wait_for_list (scene);
  compare (self, ours, "PTTL K,MEMORY USAGE K,DUMP K,RESTORE K 0 V");
  test_run (target, "FLUSHDB");
}

static void
time_examining (Jobs *self)
{
  Scene *scene = self->scene;
  GtkButton *button;
  double ours;

  gtk_widget_activate_action (GTK_WIDGET (scene->browser), "win.tool", "s", "doctor");
  button =
      GTK_BUTTON (gtk_widget_get_ancestor (test_ui_wait_for (NULL, "Examine"), GTK_TYPE_BUTTON));
  scene_start (scene);
  g_signal_emit_by_name (button, "clicked");
  scene_wait_until (!g_str_equal (gtk_button_get_label (button), "Stop"));
  scene_wait_for_list (scene);
  ours = scene_report (scene, "Analyse with the cache doctor");
  test_ui_wait_for (NULL, "Examined all keys*");
  if (scene->delay == NULL)
    judge (ours, scene_time_cli (scene, "--scan --count 1000")
                     + time_pipe (self, "PTTL K,MEMORY USAGE K"));
}

static void
time_retiming (Jobs *self)
{
  ask (self, "retime-all");
  compare (self, time_job (self, "Apply", "Set TTLs"), "PTTL K,PEXPIRE K 3600000");
}

static void
time_deleting (Jobs *self)
{
  Scene *scene = self->scene;
  double ours;

  ask (self, "delete-all");
  ours = time_job (self, "Delete", "Delete");
  g_assert_cmpint (test_query_integer (scene->database, "DBSIZE"), ==, 0);

  /* With Undo, other commands are sent. */
  if (scene->delay != NULL || scene->n_keys <= KG_DELETION_MAX_KEPT_KEYS)
    return;
  populate (self);
  compare (self, ours, "UNLINK K500");
}

/* Beside the file of commands that an export of the same keys gives. */
static void
time_importing (Jobs *self)
{
  Scene *scene = self->scene;
  g_autoptr (GFile) file = g_file_new_build_filename (scene->redis->folder, "commands", NULL);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (KgJob) export = NULL;
  double ours;

  ask (self, "import");
  test_ui_choose_file (self->file);
  ours = time_job (self, "Import", "Import the JSON Lines");
  g_assert_cmpint (test_query_integer (scene->database, "DBSIZE"), ==, scene->n_keys);
  if (scene->delay != NULL)
    return;

  scene_wait_for_list (scene);
  export = kg_export_job_new (
      scene->database, kg_key_layout_get_keys (kg_key_tree_get_layout (scene->browser->tree)), file,
      KG_KEY_FILE_COMMANDS);
  kg_job_run_async (export, test_store_result, &result);
  g_assert_true (kg_job_run_finish (export, test_await (&result), NULL));
  test_run (scene->database, "FLUSHALL");
  judge (ours, scene_time_cli (scene, "--pipe < commands"));
}

gboolean
scene_time_jobs (Scene *scene, const char *kind)
{
  guint third = scene->n_keys / 3;
  const Group strings[] = { { "order", scene->n_keys - 2 * third, "MGET K100" },
                            { "product:sku", third, "MGET K100" },
                            { "user", third, "MGET K100" },
                            { NULL } };
  const Group mixed[] = {
    { "order", scene->n_keys - 2 * third - 4, "MGET K100",
      "redis.call('SET', k, cjson.encode({ id = i, note = ('gift wrap '):rep(20) }))" },
    { "user", third, "HSCAN K 0 COUNT 500",
      "redis.call('HSET', k, 'id', i, 'name', '张伟', 'city', 'Hangzhou', 'visits', 7)" },
    { "queue", third, "LRANGE K 0 -1", "redis.call('RPUSH', k, 'paid', 'packed', 'sent')" },
    { "blob", 2, "MGET K100", "redis.call('SET', k, redis.sha1hex(i):rep(1e6))" },
    { "index", 1, "HGETALL K", "for j = 1, 3e5 do redis.call('HSET', k, 'f' .. j, j) end" },
    { "log", 1, "LRANGE K 0 -1", "for j = 1, 3e5 do redis.call('RPUSH', k, 'line ' .. j) end" },
    { NULL },
  };
  const Group collections[] = { { "user", scene->n_keys / 2, mixed[1].read, mixed[1].fill },
                                { "queue", (scene->n_keys + 1) / 2, mixed[2].read, mixed[2].fill },
                                { NULL } };
  g_autofree char *file = g_build_filename (scene->window->folder, "keys.jsonl", NULL);
  Jobs self = { scene,
                g_str_equal (kind, "mixed")         ? mixed
                : g_str_equal (kind, "collections") ? collections
                                                    : strings,
                file };

  if (self.groups == strings && !g_str_equal (kind, "strings"))
    return FALSE;
  populate (&self);
  scene_connect (scene);
  time_exporting (&self);
  time_searching (&self);
  time_copying (&self);
  time_retiming (&self);
  time_examining (&self);
  time_deleting (&self);
  time_importing (&self);
  return TRUE;
}
