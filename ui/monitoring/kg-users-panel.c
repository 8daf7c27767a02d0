#include "kg-acl-user.h"
#include "kg-label.h"
#include "monitoring/kg-report-panel.h"
#include "monitoring/kg-server-change.h"
#include "monitoring/kg-watch-panels.h"

#include <glib/gi18n.h>

enum
{
  COLUMN_NAME,
  COLUMN_STATE,
  COLUMN_PASSWORDS,
  COLUMN_RULES,
};

G_DECLARE_FINAL_TYPE (KgUsersPanel, kg_users_panel, KG, USERS_PANEL, KgReportPanel)

struct _KgUsersPanel
{
  KgReportPanel parent_instance;
};

G_DEFINE_FINAL_TYPE (KgUsersPanel, kg_users_panel, KG_TYPE_REPORT_PANEL)

static char *
describe_passwords (const KgAclUser *user)
{
  if (user->needs_no_password)
    return g_strdup (_ ("Not needed"));
  if (user->n_passwords == 0)
    return g_strdup (_ ("None works"));
  return g_strdup_printf (ngettext ("%u password", "%u passwords", user->n_passwords),
                          user->n_passwords);
}

static void
read_users (const KgReply *reply, GPtrArray *rows)
{
  for (gsize i = 0; i < kg_reply_get_length (reply); i++)
    {
      const char *line = kg_reply_get_data (kg_reply_get_element (reply, i), NULL);
      g_autoptr (KgAclUser) user = kg_acl_user_parse (line);
      KgTableRow *row;

      if (user == NULL)
        continue;
      row = kg_table_rows_add (rows);
      row->cells[COLUMN_NAME] =
          kg_label_new (user->name, strlen (user->name), KG_TABLE_CELL_LENGTH);
      row->cells[COLUMN_STATE] = g_strdup (user->enabled ? _ ("On") : _ ("Off"));
      row->cells[COLUMN_PASSWORDS] = describe_passwords (user);
      row->cells[COLUMN_RULES] =
          kg_label_new (user->rules, strlen (user->rules), KG_TABLE_CELL_LENGTH);
      row->data = g_bytes_new (line, strlen (line) + 1);
    }
}

static const char *
get_selected_line (gpointer self)
{
  return g_bytes_get_data (kg_table_get_selected (kg_panel_get_table (self))->data, NULL);
}

/* The fields that every change of a user shares. */
static KgServerChange
new_change (gpointer self)
{
  return (KgServerChange){
    .address = kg_report_panel_get_address (self),
    .offer_cluster = TRUE,
    .done = kg_report_panel_refresh,
  };
}

static const char *
get_rules_help (void)
{
  return _ (
      "Rules name what is allowed: ~order:* for keys, &news.* for channels, +@read or +get for commands.");
}

static KgRequest *
build_addition (gpointer self, GStrv texts, const char *subject, GError **error)
{
  const char *name = g_strstrip (texts[0]);
  const char *problem = NULL;

  if (*name == '\0')
    problem = _ ("The user needs a name");
  else if (kg_table_has_row (kg_panel_get_table (self), name))
    problem = _ ("There is already a user of this name");
  else if (*texts[1] == '\0' && !g_regex_match_simple ("(^|\\s)nopass(\\s|$)", texts[2], 0, 0))
    problem = _ ("Give a password, or add the rule nopass");
  if (problem == NULL)
    return kg_acl_user_new_change (NULL, name, TRUE, texts[1], texts[2]);
  g_set_error_literal (error, KG_ERROR, KG_ERROR_INVALID, problem);
  return NULL;
}

static void
add_clicked_cb (gpointer self)
{
  KgServerChange change = new_change (self);

  change.heading = _ ("Add a User");
  change.body = get_rules_help ();
  change.verb = _ ("_Add");
  change.fields[0] = (KgField){ _ ("Name") };
  change.fields[1] = (KgField){ _ ("Password"), KG_FIELD_SECRET };
  change.fields[2] = (KgField){ _ ("Rules"), KG_FIELD_TEXT, "~* +@read +@connection" };
  change.build = build_addition;
  change.success = _ ("The user is added");
  kg_server_change_ask (self, kg_panel_get_database (self), &change);
}

static KgRequest *
build_edit (gpointer self, GStrv texts, const char *line, GError **error)
{
  g_autoptr (KgAclUser) user = kg_acl_user_parse (line);

  if (g_utf8_validate (user->rules, -1, NULL))
    return kg_acl_user_new_change (user, user->name, g_str_equal (texts[2], "on"), texts[1],
                                   texts[0]);
  g_set_error_literal (error, KG_ERROR, KG_ERROR_INVALID,
                       _ ("These rules hold bytes that are not text. Change them in the console."));
  return NULL;
}

static void
edit_clicked_cb (gpointer self)
{
  g_autoptr (KgAclUser) user = kg_acl_user_parse (get_selected_line (self));
  g_autofree char *heading = g_strdup_printf (_ ("Edit “%s”"), user->name);
  g_autofree char *rules = g_utf8_make_valid (user->rules, -1);
  KgServerChange change = new_change (self);

  change.heading = heading;
  change.body = get_rules_help ();
  change.verb = _ ("_Apply");
  change.fields[0] = (KgField){ _ ("Rules"), KG_FIELD_TEXT, rules };
  change.fields[1] = (KgField){ _ ("New Password, if any"), KG_FIELD_SECRET };
  change.fields[2] = (KgField){ _ ("Can Sign In"), KG_FIELD_SWITCH, user->enabled ? "on" : "off" };
  change.build = build_edit;
  change.subject = get_selected_line (self);
  change.success = _ ("The user is changed");
  kg_server_change_ask (self, kg_panel_get_database (self), &change);
}

static KgRequest *
build_deletion (gpointer self, GStrv texts, const char *name, GError **error)
{
  return kg_request_new_words ("ACL", "DELUSER", name, NULL);
}

static void
delete_clicked_cb (gpointer self)
{
  g_autoptr (KgAclUser) user = kg_acl_user_parse (get_selected_line (self));
  g_autofree char *heading = g_strdup_printf (_ ("Delete the User “%s”?"), user->name);
  KgServerChange change = new_change (self);

  change.heading = heading;
  change.body = _ ("Clients that signed in as this user are disconnected.");
  change.verb = _ ("_Delete");
  change.destructive = TRUE;
  change.build = build_deletion;
  change.subject = user->name;
  change.success = _ ("The user is deleted");
  kg_server_change_ask (self, kg_panel_get_database (self), &change);
}

static void
kg_users_panel_set_up (KgPanel *self)
{
  KgButtonFlags changes = KG_BUTTON_WRITES | KG_BUTTON_NEEDS_ROW;

  KG_PANEL_CLASS (kg_users_panel_parent_class)->set_up (self);

  kg_panel_add_end (self,
                    kg_panel_new_button (self, _ ("_Add…"), KG_BUTTON_WRITES, add_clicked_cb));
  kg_panel_add_end (self, kg_panel_new_button (self, _ ("_Edit…"), changes | KG_BUTTON_ACTIVATES,
                                               edit_clicked_cb));
  kg_panel_add_end (self, kg_panel_new_button (self, _ ("_Delete…"), changes, delete_clicked_cb));
}

static void
kg_users_panel_class_init (KgUsersPanelClass *klass)
{
  static const KgColumn columns[] = {
    { N_ ("User"), 14 }, { N_ ("State"), 5 }, { N_ ("Password"), 11 }, { N_ ("Rules") }, { NULL },
  };
  KgPanelClass *panel_class = KG_PANEL_CLASS (klass);
  KgReportPanelClass *report_class = KG_REPORT_PANEL_CLASS (klass);

  panel_class->columns = columns;
  panel_class->icon_name = "system-users-symbolic";
  panel_class->set_up = kg_users_panel_set_up;
  report_class->command = "ACL LIST";
  report_class->interval = 5;
  report_class->read = read_users;
  report_class->empty_title = N_ ("No Users");
  report_class->empty_text = N_ ("The server lists no users.");
}

static void
kg_users_panel_init (KgUsersPanel *self)
{
}

GtkWidget *
kg_users_panel_new (KgDatabase *database)
{
  return kg_panel_new (kg_users_panel_get_type (), database);
}
