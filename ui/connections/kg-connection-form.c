#include "connections/kg-connection-form.h"

#include "connections/kg-pairs-row.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toolkit.h"
#include "widgets/kg-typing.h"

#include <glib/gi18n.h>

typedef enum
{
  KIND_SERVER,
  KIND_SENTINEL,
  KIND_SOCKET,
} Kind;

struct _KgConnectionForm
{
  AdwBin parent_instance;

  AdwComboRow *kind;
  GtkEditable *host;
  GtkEditable *separator;
  AdwExpanderRow *tls;
  AdwExpanderRow *ssh;
  AdwComboRow *ssh_auth;
  AdwExpanderRow *proxy;
  AdwComboRow *proxy_kind;
  GtkSwitch *read_only;
  GtkSwitch *production;
  GtkBox *colors;
  GtkMenuButton *group_button;
  GtkMenuButton *master_button;
  KgPairsRow *database_aliases;
  KgPairsRow *address_map;
  KgPairsRow *renamed_commands;
  KgPairsRow *fingerprints;

  GtkCheckButton *color_buttons[KG_N_COLORS];
  KgProfile *shown;    /* holds what no row shows: the id, and imported keys and certificates */
  guint secrets_typed; /* the rows of the others may be empty only because the keyring is absent */
  guint paste_source;
};

G_DEFINE_FINAL_TYPE (KgConnectionForm, kg_connection_form, ADW_TYPE_BIN)

/* Entry rows, whose ids in the template are the names of their settings. */
static const char *const entry_names[] = {
  "port",
  "socket_path",
  "sentinel_master",
  "sentinel_username",
  "sentinel-password",
  "username",
  "password",
  "database",
  "name",
  "group",
  "tls_ca_file",
  "tls_certificate_file",
  "tls_key_file",
  "tls_server_name",
  "ssh_host",
  "ssh_port",
  "ssh_username",
  "ssh-password",
  "ssh_key_file",
  "ssh-passphrase",
  "ssh_jump_hosts",
  "proxy_host",
  "proxy_port",
  "proxy_username",
  "proxy-password",
  "timeout",
};

static GtkWidget *
get_row (KgConnectionForm *self, const char *name)
{
  return GTK_WIDGET (
      gtk_widget_get_template_child (GTK_WIDGET (self), KG_TYPE_CONNECTION_FORM, name));
}

static const char *
get_text (KgConnectionForm *self, const char *name)
{
  return gtk_editable_get_text (GTK_EDITABLE (get_row (self, name)));
}

static void
set_text (KgConnectionForm *self, const char *name, const char *text)
{
  gtk_editable_set_text (GTK_EDITABLE (get_row (self, name)), text);
}

static void
set_title (KgConnectionForm *self, const char *name, const char *title)
{
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (get_row (self, name)), title);
}

static void
set_rows_visible (KgConnectionForm *self, const char *names, gboolean visible)
{
  g_auto (GStrv) words = g_strsplit (names, " ", -1);

  for (char **name = words; *name != NULL; name++)
    gtk_widget_set_visible (get_row (self, *name), visible);
}

static void
choice_changed_cb (KgConnectionForm *self)
{
  Kind kind = adw_combo_row_get_selected (self->kind);
  KgSshAuth ssh_auth = adw_combo_row_get_selected (self->ssh_auth);
  gboolean is_sentinel = kind == KIND_SENTINEL;

  set_rows_visible (self, "host port", kind != KIND_SOCKET);
  set_rows_visible (self, "socket_path", kind == KIND_SOCKET);
  set_rows_visible (self, "sentinel_master sentinel_username sentinel-password", is_sentinel);
  set_rows_visible (self, "ssh-password", ssh_auth == KG_SSH_AUTH_PASSWORD);
  set_rows_visible (self, "ssh_key_file", ssh_auth == KG_SSH_AUTH_KEY);
  set_rows_visible (self, "ssh-passphrase", ssh_auth != KG_SSH_AUTH_PASSWORD);
  set_rows_visible (self, "proxy_host proxy_port proxy_username proxy-password",
                    adw_combo_row_get_selected (self->proxy_kind) + 1 != KG_PROXY_SYSTEM);
  set_title (self, "host", is_sentinel ? _ ("Sentinels, with commas between") : _ ("Host or URL"));
  set_title (self, "username", is_sentinel ? _ ("Data Node Username") : _ ("Username"));
  set_title (self, "password", is_sentinel ? _ ("Data Node Password") : _ ("Password"));
}

static void
kind_changed_cb (KgConnectionForm *self)
{
  const char *port = get_text (self, "port");

  if (g_str_equal (port, G_STRINGIFY (KG_DEFAULT_PORT))
      || g_str_equal (port, G_STRINGIFY (KG_DEFAULT_SENTINEL_PORT)))
    set_text (self, "port",
              adw_combo_row_get_selected (self->kind) == KIND_SENTINEL
                  ? G_STRINGIFY (KG_DEFAULT_SENTINEL_PORT)
                  : G_STRINGIFY (KG_DEFAULT_PORT));
  choice_changed_cb (self);
}

static void
show_setting (KgConnectionForm *self, KgProfile *profile, const char *name)
{
  g_autofree char *text = kg_profile_dup_setting (profile, name);

  set_text (self, name, text);
}

/* The part of a profile that a URL gives. */
static void
show_target (KgConnectionForm *self, KgProfile *profile)
{
  static const char *const names[] = { "port",     "socket_path", "sentinel_master",
                                       "username", "password",    "database" };
  g_autoptr (GString) hosts = g_string_new (profile->host);

  for (char **seed = profile->seeds; seed != NULL && *seed != NULL; seed++)
    g_string_append_printf (hosts, ", %s", *seed);
  adw_combo_row_set_selected (self->kind, profile->socket_path != NULL       ? KIND_SOCKET
                                          : profile->sentinel_master != NULL ? KIND_SENTINEL
                                                                             : KIND_SERVER);
  gtk_editable_set_text (self->host, hosts->str);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    show_setting (self, profile, names[i]);
  if (profile->database == 0)
    set_text (self, "database", "0");
  adw_expander_row_set_enable_expansion (self->tls, profile->tls);
}

/* The name is searched too, since a URL left there would put its password in the file. */
static gboolean
apply_url (KgConnectionForm *self, GError **error)
{
  const char *row = strstr (get_text (self, "name"), "://") != NULL ? "name" : "host";
  g_autoptr (KgProfile) profile = NULL;

  if (strstr (get_text (self, row), "://") == NULL)
    return TRUE;
  profile = kg_profile_new_from_url (get_text (self, row), error);
  if (profile == NULL)
    return FALSE;
  set_text (self, row, "");
  show_target (self, profile);
  return TRUE;
}

static void
apply_pasted_url (gpointer user_data)
{
  KgConnectionForm *self = user_data;
  g_autoptr (GError) error = NULL;

  self->paste_source = 0;
  apply_url (self, &error);
  g_signal_emit_by_name (self, "problem", error != NULL ? error->message : NULL);
}

/* A URL that is being typed is left alone until its row is left or the form is read. */
static void
text_inserted_cb (KgConnectionForm *self, const char *text)
{
  if (strstr (text, "://") != NULL && self->paste_source == 0)
    self->paste_source = g_idle_add_once (apply_pasted_url, self);
}

static void
row_left_cb (KgConnectionForm *self, GtkEventController *focus)
{
  GtkWidget *row = gtk_event_controller_get_widget (focus);
  GtkRoot *root = gtk_widget_get_root (row);

  /* Going to another window, as to copy a password, does not finish the URL. */
  if (root != NULL && gtk_window_is_active (GTK_WINDOW (root)))
    text_inserted_cb (self, gtk_editable_get_text (GTK_EDITABLE (row)));
}

static void
watch_for_url (KgConnectionForm *self, GtkWidget *row)
{
  GtkEventController *focus = gtk_event_controller_focus_new ();

  g_signal_connect_swapped (gtk_editable_get_delegate (GTK_EDITABLE (row)), "insert-text",
                            G_CALLBACK (text_inserted_cb), self);
  g_signal_connect_object (focus, "leave", G_CALLBACK (row_left_cb), self, G_CONNECT_SWAPPED);
  gtk_widget_add_controller (row, focus);
}

static void
secret_changed_cb (GtkBuildable *row, KgConnectionForm *self)
{
  self->secrets_typed |= 1u << kg_secret_from_name (gtk_buildable_get_buildable_id (row));
}

static void
file_chosen_cb (GFile *file, gpointer user_data)
{
  g_autoptr (GtkWidget) row = user_data;

  if (file != NULL && g_file_peek_path (file) != NULL && gtk_widget_get_root (row) != NULL)
    gtk_editable_set_text (GTK_EDITABLE (row), g_file_peek_path (file));
}

static void
browse_clicked_cb (GtkWidget *button)
{
  GtkWidget *row = gtk_widget_get_ancestor (button, ADW_TYPE_ENTRY_ROW);

  kg_choose_file_to_open (row, adw_preferences_row_get_title (ADW_PREFERENCES_ROW (row)), NULL,
                          file_chosen_cb, g_object_ref (row));
}

static void
find_masters_clicked_cb (KgConnectionForm *self)
{
  g_signal_emit_by_name (self, "find-masters");
}

static void
fill_activated (GtkWidget *widget, const char *action, GVariant *target)
{
  const char *name, *text;

  g_variant_get (target, "(&s&s)", &name, &text);
  set_text (KG_CONNECTION_FORM (widget), name, text);
}

static void
offer_choices (GtkMenuButton *button, const char *row, GStrv choices)
{
  g_autoptr (GMenu) menu = g_menu_new ();

  for (char **choice = choices; *choice != NULL; choice++)
    {
      g_autoptr (GString) label = g_string_new (*choice);
      g_autoptr (GMenuItem) item = NULL;

      g_string_replace (label, "_", "__", 0);
      item = g_menu_item_new (label->str, NULL);
      g_menu_item_set_action_and_target (item, "form.fill", "(ss)", row, *choice);
      g_menu_append_item (menu, item);
    }
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
  gtk_widget_set_visible (GTK_WIDGET (button), choices[0] != NULL);
}

void
kg_connection_form_show_masters (KgConnectionForm *self, GStrv names)
{
  offer_choices (self->master_button, "sentinel_master", names);
  if (g_strv_length (names) == 1)
    set_text (self, "sentinel_master", names[0]);
  else if (names[0] != NULL)
    gtk_menu_button_popup (self->master_button);
}

void
kg_connection_form_show_remedies (KgConnectionForm *self, KgProfile *profile)
{
  kg_pairs_row_show (self->address_map, profile->address_map);
  kg_pairs_row_show (self->fingerprints, profile->fingerprints);
}

void
kg_connection_form_show_secrets (KgConnectionForm *self, KgProfile *profile)
{
  for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
    {
      if (profile->secrets[secret] == NULL || self->secrets_typed & (1u << secret))
        continue;
      kg_profile_set_secret (self->shown, secret, profile->secrets[secret]);
      if (secret == KG_SECRET_TLS_KEY || secret == KG_SECRET_SSH_KEY)
        continue;
      show_setting (self, profile, kg_secret_get_name (secret));
      kg_typing_mark_kept (get_row (self, kg_secret_get_name (secret)));
    }
}

static void
mark_imported (KgConnectionForm *self, const char *name, gboolean imported)
{
  const char *title = adw_preferences_row_get_title (ADW_PREFERENCES_ROW (get_row (self, name)));
  g_autofree char *marked = g_strdup_printf (_ ("%s (imported; a file replaces it)"), title);

  if (imported)
    set_title (self, name, marked);
}

void
kg_connection_form_show (KgConnectionForm *self, KgProfile *profile, GStrv groups)
{
  self->shown = kg_profile_copy (profile);
  for (gsize i = 0; i < G_N_ELEMENTS (entry_names); i++)
    show_setting (self, profile, entry_names[i]);
  show_target (self, profile);
  self->secrets_typed = 0;

  gtk_editable_set_text (self->separator, profile->separator);
  gtk_check_button_set_active (self->color_buttons[profile->color], TRUE);
  gtk_switch_set_active (self->read_only, profile->read_only);
  gtk_switch_set_active (self->production, profile->production);
  adw_expander_row_set_enable_expansion (self->ssh, profile->ssh_host != NULL);
  adw_combo_row_set_selected (self->ssh_auth, profile->ssh_auth);
  adw_expander_row_set_enable_expansion (self->proxy, profile->proxy != KG_PROXY_NONE);
  adw_combo_row_set_selected (
      self->proxy_kind, (profile->proxy != KG_PROXY_NONE ? profile->proxy : KG_PROXY_SOCKS5) - 1);
  kg_pairs_row_show (self->database_aliases, profile->database_aliases);
  kg_pairs_row_show (self->renamed_commands, profile->renamed_commands);
  kg_connection_form_show_remedies (self, profile);

  mark_imported (self, "tls_ca_file", profile->tls_ca_text != NULL);
  mark_imported (self, "tls_certificate_file", profile->tls_certificate_text != NULL);
  mark_imported (self, "tls_key_file", kg_profile_uses_secret (profile, KG_SECRET_TLS_KEY));
  mark_imported (self, "ssh_key_file", kg_profile_uses_secret (profile, KG_SECRET_SSH_KEY));
  offer_choices (self->group_button, "group", groups);
  choice_changed_cb (self);
  gtk_widget_grab_focus (get_row (self, profile->socket_path != NULL ? "socket_path" : "host"));
}

static gboolean
is_in_effect (GtkWidget *row)
{
  GtkWidget *section = gtk_widget_get_ancestor (row, ADW_TYPE_EXPANDER_ROW);

  return gtk_widget_get_visible (row)
         && (section == NULL || adw_expander_row_get_enable_expansion (ADW_EXPANDER_ROW (section)));
}

/* Leads the user to @row, and names it in the error. */
static gboolean
blame (gpointer row, GError **error)
{
  GtkWidget *section = gtk_widget_get_ancestor (row, ADW_TYPE_EXPANDER_ROW);

  if (section != NULL)
    adw_expander_row_set_expanded (ADW_EXPANDER_ROW (section), TRUE);
  gtk_widget_grab_focus (row);
  g_prefix_error (error, "%s: ", adw_preferences_row_get_title (row));
  return FALSE;
}

static gboolean
require (KgConnectionForm *self, const char *name, const char *value, GError **error)
{
  if (value != NULL || !is_in_effect (get_row (self, name)))
    return TRUE;
  g_set_error_literal (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID, _ ("This is needed"));
  return blame (get_row (self, name), error);
}

static void
carry_secret (KgConnectionForm *self, KgProfile *profile, KgSecret secret)
{
  kg_profile_set_secret (profile, secret, self->shown->secrets[secret]);
  profile->secrets_used |= self->shown->secrets_used & (1u << secret);
}

static gboolean
read_entry (KgConnectionForm *self, KgProfile *profile, const char *name, GError **error)
{
  const char *text = get_text (self, name);
  KgSecret secret = kg_secret_from_name (name);
  g_autofree char *path = NULL;

  if (!is_in_effect (get_row (self, name)))
    return TRUE;
  if (secret != KG_N_SECRETS && !(self->secrets_typed & (1u << secret)))
    carry_secret (self, profile, secret);
  if (g_str_has_suffix (name, "_file") && *text != '\0')
    text = path =
        g_canonicalize_filename (text + (g_str_has_prefix (text, "~/") ? 2 : 0), g_get_home_dir ());
  return kg_profile_parse_setting (profile, name, text, error)
         || blame (get_row (self, name), error);
}

static void
read_choices (KgConnectionForm *self, KgProfile *profile)
{
  kg_profile_set_text (&profile->id, self->shown->id);
  g_free (profile->separator);
  profile->separator = g_strdup (gtk_editable_get_text (self->separator));
  profile->read_only = gtk_switch_get_active (self->read_only);
  profile->production = gtk_switch_get_active (self->production);
  profile->tls = adw_expander_row_get_enable_expansion (self->tls);
  profile->ssh_auth = adw_combo_row_get_selected (self->ssh_auth);
  if (adw_expander_row_get_enable_expansion (self->proxy))
    profile->proxy = adw_combo_row_get_selected (self->proxy_kind) + 1;
  for (KgColor color = 0; color < KG_N_COLORS; color++)
    if (gtk_check_button_get_active (self->color_buttons[color]))
      profile->color = color;

  if (profile->tls && profile->tls_ca_file == NULL)
    profile->tls_ca_text = g_strdup (self->shown->tls_ca_text);
  if (profile->tls && profile->tls_certificate_file == NULL)
    profile->tls_certificate_text = g_strdup (self->shown->tls_certificate_text);
  if (profile->tls && profile->tls_key_file == NULL)
    carry_secret (self, profile, KG_SECRET_TLS_KEY);
  if (is_in_effect (get_row (self, "ssh_key_file")) && profile->ssh_key_file == NULL)
    carry_secret (self, profile, KG_SECRET_SSH_KEY);
}

static gboolean
check_alias (char **number, char **alias, GError **error)
{
  g_autoptr (KgProfile) scratch = kg_profile_new ();

  if (!kg_profile_parse_setting (scratch, "database", *number, error))
    return FALSE;
  g_free (*number);
  *number = g_strdup_printf ("%d", scratch->database);
  return TRUE;
}

static gboolean
check_addresses (char **announced, char **reachable, GError **error)
{
  return kg_address_parse (*announced, KG_DEFAULT_PORT, NULL, NULL, error)
         && kg_address_parse (*reachable, KG_DEFAULT_PORT, NULL, NULL, error);
}

static gboolean
check_command (char **usual, char **renamed, GError **error)
{
  g_autofree char *typed = *usual;

  *usual = g_ascii_strup (typed, -1);
  return TRUE;
}

static gboolean
read_pairs (KgPairsRow *row, GHashTable *table, KgPairCheck check, GError **error)
{
  return kg_pairs_row_read (row, table, check, error) || blame (row, error);
}

static gboolean
read_hosts (KgConnectionForm *self, KgProfile *profile, GError **error)
{
  if (!is_in_effect (GTK_WIDGET (self->host)))
    return TRUE;
  if (profile->port < 1 || profile->port > G_MAXUINT16)
    return kg_profile_validate (profile, error);
  return kg_profile_set_addresses (profile, gtk_editable_get_text (self->host), profile->port,
                                   error)
         || blame (self->host, error);
}

KgProfile *
kg_connection_form_read (KgConnectionForm *self, gboolean need_master, GError **error)
{
  g_autoptr (KgProfile) profile = kg_profile_new ();

  if (!apply_url (self, error))
    return NULL;
  if (adw_combo_row_get_selected (self->kind) == KIND_SENTINEL)
    profile->port = KG_DEFAULT_SENTINEL_PORT;
  for (gsize i = 0; i < G_N_ELEMENTS (entry_names); i++)
    if (!read_entry (self, profile, entry_names[i], error))
      return NULL;
  read_choices (self, profile);

  if (read_hosts (self, profile, error)
      && require (self, "socket_path", profile->socket_path, error)
      && require (self, "ssh_host", profile->ssh_host, error)
      && (!need_master || require (self, "sentinel_master", profile->sentinel_master, error))
      && read_pairs (self->database_aliases, profile->database_aliases, check_alias, error)
      && read_pairs (self->address_map, profile->address_map, check_addresses, error)
      && read_pairs (self->renamed_commands, profile->renamed_commands, check_command, error)
      && read_pairs (self->fingerprints, profile->fingerprints, NULL, error)
      && kg_profile_validate (profile, error))
    return g_steal_pointer (&profile);
  return NULL;
}

static void
add_color_buttons (KgConnectionForm *self)
{
  static const char *const labels[KG_N_COLORS] = {
    N_ ("No Colour"), N_ ("Red"),  N_ ("Orange"), N_ ("Yellow"),
    N_ ("Green"),     N_ ("Blue"), N_ ("Purple"),
  };

  for (KgColor color = 0; color < KG_N_COLORS; color++)
    {
      g_autofree char *style = g_strconcat ("profile-color-", kg_color_get_name (color), NULL);
      GtkWidget *button = g_object_new (GTK_TYPE_CHECK_BUTTON, "tooltip-text", _ (labels[color]),
                                        "group", self->color_buttons[0], NULL);

      gtk_widget_add_css_class (button, style);
      gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                      _ (labels[color]), -1);
      gtk_box_append (self->colors, button);
      self->color_buttons[color] = GTK_CHECK_BUTTON (button);
    }
}

static void
add_browse_button (GtkWidget *row)
{
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "document-open-symbolic", "tooltip-text",
                    _ ("Choose a File"), "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Choose a File"), -1);
  g_signal_connect (button, "clicked", G_CALLBACK (browse_clicked_cb), NULL);
  adw_entry_row_add_suffix (ADW_ENTRY_ROW (row), button);
}

static void
kg_connection_form_dispose (GObject *object)
{
  KgConnectionForm *self = KG_CONNECTION_FORM (object);

  g_clear_handle_id (&self->paste_source, g_source_remove);
  g_clear_object (&self->shown);

  G_OBJECT_CLASS (kg_connection_form_parent_class)->dispose (object);
}

static void
kg_connection_form_class_init (KgConnectionFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_connection_form_dispose;
  g_signal_new ("problem", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_STRING);
  g_signal_new ("find-masters", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  gtk_widget_class_install_action (widget_class, "form.fill", "(ss)", fill_activated);

  g_type_ensure (KG_TYPE_PAIRS_ROW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/kg-connection-form.ui");
  for (gsize i = 0; i < G_N_ELEMENTS (entry_names); i++)
    gtk_widget_class_bind_template_child_full (widget_class, entry_names[i], FALSE, 0);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, kind);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, host);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, separator);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, tls);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, ssh);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, ssh_auth);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, proxy);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, proxy_kind);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, read_only);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, production);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, colors);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, group_button);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, master_button);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, database_aliases);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, address_map);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, renamed_commands);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionForm, fingerprints);
  gtk_widget_class_bind_template_callback (widget_class, find_masters_clicked_cb);
}

static void
kg_connection_form_init (KgConnectionForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  add_color_buttons (self);
  kg_pairs_row_set_columns (self->database_aliases, _ ("Number"), _ ("Alias"));
  kg_pairs_row_set_columns (self->address_map, _ ("Announced address"), _ ("Reachable address"));
  kg_pairs_row_set_columns (self->renamed_commands, _ ("Usual name"), _ ("Name on this server"));

  for (gsize i = 0; i < G_N_ELEMENTS (entry_names); i++)
    {
      GtkWidget *row = get_row (self, entry_names[i]);

      adw_entry_row_set_activates_default (ADW_ENTRY_ROW (row), TRUE);
      if (g_str_has_suffix (entry_names[i], "_file"))
        add_browse_button (row);
      if (kg_secret_from_name (entry_names[i]) != KG_N_SECRETS)
        g_signal_connect (row, "changed", G_CALLBACK (secret_changed_cb), self);
    }
  watch_for_url (self, get_row (self, "host"));
  watch_for_url (self, get_row (self, "name"));
  g_signal_connect_object (self->kind, "notify::selected", G_CALLBACK (kind_changed_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->ssh_auth, "notify::selected", G_CALLBACK (choice_changed_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->proxy_kind, "notify::selected", G_CALLBACK (choice_changed_cb),
                           self, G_CONNECT_SWAPPED);
}
