#include "console/kg-console.h"
#include "console/kg-lua-editor.h"
#include "kg-sent-log.h"
#include "test-watch.h"

static void
enter (const char *text)
{
  test_ui_wait_for (NULL, "Run");
  test_ui_type (NULL, "Command", text);
  test_ui_click (NULL, "Run");
}

static void
test_replies (Watch *watch)
{
  test_watch_show (kg_console_new (watch->database));
  enter ("\xef\xbb\xbf# pasted\r\nSET greeting \"你好\\n\\xff\"\r\n\r\nget greeting\r\n");
  test_wait_for_text ("Output", "OK\ndb0> get greeting\n\"你好\\n\\xff\"");
  enter ("RPUSH l a 'b c'\nLRANGE l 0 -1\nGET nothing");
  test_wait_for_text ("Output", "1) \"a\"\n2) \"b c\"\ndb0> GET nothing\n(nil)");
  enter ("MULTI\nINCR n");
  test_ui_wait_for (NULL, "db0(TX)>");
  enter ("EXEC\nSELECT 3\nSET here 1");
  test_wait_for_text ("Output", "1) (integer) 1\ndb0> SELECT 3\nOK\ndb3> SET here 1\nOK");
  test_assert_reply (watch->database, "EXISTS here", "0");

  enter ("SELECT 999\nDEL here");
  test_wait_for_text ("Output", "1 command was not run");
  enter ("DEL here\nGET \"open\"quote");
  test_wait_for_text ("Output", "Nothing was run. Line 2");
  test_run (watch->other, "MOVE n 3");
  test_assert_reply (watch->other, "EXISTS n", "0");
  test_ui_type (NULL, "Command", "ZADD board ");
  test_watch_screenshot (watch, "console");
  enter ("EXISTS here n");
  test_wait_for_text ("Output", "(integer) 2");
}

static void
test_interruption (Watch *watch)
{
  test_watch_show (kg_console_new (watch->database));
  enter ("BLPOP jobs 0");
  test_ui_wait_until (test_watch_says (watch->other, "INFO clients", "blocked_clients:1"));
  test_ui_press ("Escape");
  test_ui_wait_until (test_watch_says (watch->other, "INFO clients", "blocked_clients:0"));

  enter ("SUBSCRIBE news");
  test_wait_for_text ("Output", "\"subscribe\"");
  test_assert_reply (watch->other, "PUBLISH news hello", "1");
  test_wait_for_text ("Output", "3) \"hello\"");
  test_ui_click (NULL, "Stop");
  test_ui_wait_until (test_watch_says (watch->other, "PUBSUB NUMSUB news", "0"));
  enter ("PING");
  test_wait_for_text ("Output", "PONG");
}

static gboolean
history_files_hold (const char *words)
{
  g_autofree char *path = g_build_filename (g_get_user_state_dir (), "keyglass", "history", NULL);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *file = g_build_filename (path, name, NULL);
      g_autofree char *text = NULL;

      /* A name with a dot is a file that is still being written, and that no console reads. */
      if (strchr (name, '.') == NULL && g_file_get_contents (file, &text, NULL, NULL)
          && strstr (text, words) != NULL)
        return TRUE;
    }
  return FALSE;
}

static void
test_history (Watch *watch)
{
  static const char *const secret_lines[] = {
    "ACL SETUSER ann on >hunter2 +@all ~*", "AUTH ann hunter2", "AUHT hunter2",
    "CONFIG SET masterauth hunter2",        "hunter2",          "PING\nauth ann hunter2",
  };
  g_autofree char *last = g_strdup_printf ("ECHO last-%u", watch->port);

  test_watch_show (kg_console_new (watch->database));
  enter ("ECHO first");
  for (gsize i = 0; i < G_N_ELEMENTS (secret_lines); i++)
    enter (secret_lines[i]);
  enter (last);
  test_ui_wait_until (history_files_hold (last));
  g_assert_false (history_files_hold ("hunter2"));
  g_assert_false (test_view_holds ("Output", "ann hunter2"));

  test_ui_close_all ();
  test_watch_show (kg_console_new (watch->database));
  test_ui_type (NULL, "Command", "draft");
  test_ui_press ("Up Up");
  test_wait_for_text ("Command", "ECHO first");
  test_ui_press ("Down Down");
  test_wait_for_text ("Command", "draft");
  test_ui_press ("Up Return");
  test_wait_for_text ("Output", "\"last-");
}

static void
test_secrets_stay_hidden (Watch *watch)
{
  static const char *const lines[] = {
    "AUHT hunter2",
    "AUTH\u3000hunter2",
    "LOGIN ann hunter2",
    "redis-cli -a hunter2",
    "own-secret",
    "HDEL a own-secret",
    "CLIENT own-secret",
    "ACL SETUSR ann >hunter2",
    "EXISTS redis://:hunter2@cache",
  };
  g_autoptr (KgProfile) profile = test_profile_new (watch->port);
  g_autofree char *last = g_strdup_printf ("ECHO end-%u", watch->port);
  KgSession *session;
  KgSentLog *log;

  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, "own-secret");
  test_watch_use_profile (watch, profile);
  session = kg_database_get_session (watch->database);
  log = kg_sent_log_get (session);
  test_watch_show (kg_console_new (watch->database));
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (lines); i++)
    {
      test_ui_wait_for (NULL, "Run");
      kg_session_set_read_only (session, i % 2 == 0);
      enter (lines[i / 2]);
    }
  enter (last);
  test_ui_wait_until (history_files_hold (last));
  test_wait_for_text ("Output", "unknown command 'LOGIN'");
  test_watch_screenshot (watch, "console-secrets");
  g_assert_false (history_files_hold ("hunter2") || history_files_hold ("own-secret"));
  g_assert_false (test_view_holds ("Output", "hunter2") || test_view_holds ("Output", "own-secret")
                  || test_view_holds ("Output", "OWN-SECRET"));
  test_ui_wait_until (kg_sent_log_get_count (log) > G_N_ELEMENTS (lines));
  for (guint64 i = 0; i < kg_sent_log_get_count (log); i++)
    g_assert_false (
        g_regex_match_simple ("hunter2|own-secret", kg_sent_log_get_command (log, i)->line, 0, 0));
}

static void
test_completion (Watch *watch)
{
  test_run (watch->other, "MSET 'a[1] b' spaced a1 plain user:1 x user:2 y");
  test_watch_show (kg_console_new (watch->database));
  test_ui_type (NULL, "Command", "");
  test_ui_press ("g e t r Tab");
  test_wait_for_text ("Command", "getrange");
  test_ui_wait_for (NULL, "GETRANGE key start end");

  test_ui_type (NULL, "Command", "SET user:");
  test_ui_wait_for (NULL, "user:2");
  test_ui_press ("Tab Tab");
  test_wait_for_text ("Command", "SET user:2");
  test_watch_screenshot (watch, "console-completion");

  test_ui_type (NULL, "Command", "PING\nGET a[");
  test_ui_press ("Tab");
  test_wait_for_text ("Command", "PING\nGET \"a[1] b\"");
  test_ui_press ("Return");
  test_wait_for_text ("Output", "\"spaced\"");
}

static void
test_confirmations (Watch *watch)
{
  test_fill (watch->other, "key:", 3);
  test_watch_show (kg_console_new (watch->database));
  enter ("KEYS key:1");
  test_wait_for_text ("Output", "1) \"key:1\"");
  enter ("flushall");
  test_ui_click (NULL, "Cancel");
  test_wait_for_text ("Output", "1 command was not run");
  enter ("keyglass fastforward 1000");
  test_ui_click (NULL, "Cancel");
  test_assert_reply (watch->other, "DBSIZE", "3");

  test_run (watch->other, "EVAL \"for i = 1, 100000 do redis.call('SET', i, 1) end\" 0");
  enter ("KEYS *");
  test_ui_wait_for (NULL, "Run KEYS on a Large Server?");
  test_ui_click (NULL, "Cancel");
  enter ("FLUSHALL");
  test_ui_wait_for (NULL, "Run This on*");
  test_ui_click (NULL, "Run");
  test_wait_for_text ("Output", "FLUSHALL\nOK");
  test_assert_reply (watch->other, "DBSIZE", "0");
}

static void
test_production (Watch *watch)
{
  g_autoptr (KgProfile) profile = test_profile_new (watch->port);
  GtkWidget *dialog;

  profile->production = TRUE;
  profile->name = g_strdup ("shop");
  test_watch_use_profile (watch, profile);
  test_run (watch->other, "SET order 1");
  test_watch_show (kg_console_new (watch->database));
  enter ("DEL order");
  test_wait_for_text ("Output", "read-only, so DEL was not sent");

  kg_session_set_read_only (kg_database_get_session (watch->database), FALSE);
  enter ("DEL order");
  dialog = GTK_WIDGET (gtk_widget_get_root (test_ui_type (NULL, "Connection name", "sho")));
  g_assert_false (gtk_widget_is_sensitive (test_ui_find (dialog, "Run")));
  test_watch_screenshot (watch, "console-production");
  test_assert_reply (watch->other, "EXISTS order", "1");
  test_ui_type (dialog, "Connection name", "shop");
  test_ui_click (dialog, "Run");
  test_wait_for_text ("Output", "(integer) 1");
}

static void
test_unlocked_while_running (Watch *watch)
{
  g_autoptr (KgProfile) profile = test_profile_new (watch->port);
  GtkWidget *dialog;

  profile->production = TRUE;
  test_watch_use_profile (watch, profile);
  test_watch_show (kg_console_new (watch->database));
  enter ("XREAD BLOCK 0 STREAMS events $\nDEL events");
  test_ui_wait_until (test_watch_says (watch->other, "INFO clients", "blocked_clients:1"));
  kg_session_set_read_only (kg_database_get_session (watch->database), FALSE);
  test_run (watch->other, "XADD events * a 1");
  dialog = GTK_WIDGET (gtk_widget_get_root (test_ui_wait_for (NULL, "Connection name")));
  test_ui_click (dialog, "Cancel");
  test_wait_for_text ("Output", "1 command was not run");
  test_assert_reply (watch->other, "EXISTS events", "1");
}

static void
test_marked_in_a_transaction (Watch *watch)
{
  KgSession *session = kg_database_get_session (watch->database);
  GtkWidget *dialog;

  test_run (watch->other, "SET order 1");
  test_watch_show (kg_console_new (watch->database));
  enter ("MULTI\nDEL order");
  test_wait_for_text ("Output", "QUEUED");
  kg_session_set_marks (session, FALSE, TRUE);
  enter ("EXEC");
  test_wait_for_text ("Output", "read-only, so EXEC was not sent");
  test_ui_wait_for (NULL, "db0(TX)>");

  kg_session_set_read_only (session, FALSE);
  enter ("EXEC");
  dialog = GTK_WIDGET (gtk_widget_get_root (test_ui_wait_for (NULL, "Connection name")));
  test_ui_wait_for (dialog, "DEL order*");
  test_ui_click (dialog, "Cancel");
  test_wait_for_text ("Output", "1 command was not run");
  test_assert_reply (watch->other, "EXISTS order", "1");
}

static void
test_marked_while_running (Watch *watch)
{
  KgSession *session = kg_database_get_session (watch->database);

  test_watch_show (kg_console_new (watch->database));
  enter ("XREAD BLOCK 0 STREAMS events $\nDEL events");
  test_ui_wait_until (test_watch_says (watch->other, "INFO clients", "blocked_clients:1"));
  kg_session_set_marks (session, FALSE, TRUE);
  kg_session_set_read_only (session, FALSE);
  test_run (watch->other, "XADD events * a 1");
  test_ui_wait_for (NULL, "Connection name");
  test_assert_reply (watch->other, "EXISTS events", "1");
}

static void
test_lua (Watch *watch)
{
  test_watch_show (kg_lua_editor_new (watch->database));
  test_ui_type (NULL, "Script",
                "-- Takes stock\nredis.call('SET', KEYS[1], ARGV[1])\nreturn { #KEYS, ARGV[2] }");
  test_ui_type (NULL, "Keys (KEYS)", "'stock 1' other");
  test_ui_type (NULL, "Arguments (ARGV)", "41 库存");
  test_ui_press ("ctrl+Return");
  test_wait_for_text ("Output", "1) (integer) 2\n2) \"库存\"");
  test_assert_reply (watch->other, "GET 'stock 1'", "41");
  test_watch_screenshot (watch, "lua");

  test_run (watch->other, "CONFIG SET lua-time-limit 10");
  test_ui_type (NULL, "Script", "while true do end");
  test_ui_click (NULL, "Run");
  test_ui_wait_until (test_watch_says (watch->other, "PING", "BUSY"));
  test_ui_click (NULL, "Stop");
  test_wait_for_text ("Output", "killed");

  test_ui_type (NULL, "Script", "local a = 1\nreturn a +* 2");
  test_ui_click (NULL, "Run");
  test_wait_for_text ("Output", "user_script:2");
  test_ui_close_all ();
  test_watch_show (kg_lua_editor_new (watch->database));
  test_wait_for_text ("Script", "return a +* 2");
  kg_session_set_read_only (kg_database_get_session (watch->database), TRUE);
  test_ui_click (NULL, "Run");
  test_wait_for_text ("Output", "read-only");
}

void
test_add_console_tests (void)
{
  test_watch_add ("console/replies", test_replies);
  test_watch_add ("console/interruption", test_interruption);
  test_watch_add ("console/history", test_history);
  test_watch_add ("console/secrets", test_secrets_stay_hidden);
  test_watch_add ("console/completion", test_completion);
  test_watch_add ("console/confirmations", test_confirmations);
  test_watch_add ("console/production", test_production);
  test_watch_add ("console/unlocked-while-running", test_unlocked_while_running);
  test_watch_add ("console/marked-in-a-transaction", test_marked_in_a_transaction);
  test_watch_add ("console/marked-while-running", test_marked_while_running);
  test_watch_add ("console/lua", test_lua);
}
