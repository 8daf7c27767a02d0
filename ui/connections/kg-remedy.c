#include "connections/kg-remedy.h"

#include "kg-error.h"
#include "kg-keyring.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-typing.h"

#include <glib/gi18n.h>

typedef struct Remedy Remedy;

struct Remedy
{
  KgRemedyOutcome (*apply) (Remedy *remedy);
  KgProfile *profile;
  GError *error;
  KgSecret secret;
  GtkWidget *input;
  GtkWidget *keep_check;
  KgRemedyFunc callback;
  gpointer user_data;
};

static void
answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autofree Remedy *remedy = user_data;

  remedy->callback (answer == KG_ANSWER_ACCEPT ? remedy->apply (remedy) : KG_REMEDY_DECLINED,
                    remedy->user_data);
  g_object_unref (remedy->profile);
  g_clear_error (&remedy->error);
}

static void
ask (GtkWidget *parent, const KgQuestion *question, Remedy remedy)
{
  g_object_ref (remedy.profile);
  kg_ask (parent, question, answered_cb, g_memdup2 (&remedy, sizeof remedy));
}

KgSecret
kg_remedy_get_secret (const GError *error)
{
  switch (error->domain == KG_ERROR ? error->code : KG_ERROR_FAILED)
    {
    case KG_ERROR_PASSWORD:
      return KG_SECRET_PASSWORD;
    case KG_ERROR_SENTINEL_PASSWORD:
      return KG_SECRET_SENTINEL_PASSWORD;
    case KG_ERROR_PROXY_PASSWORD:
      return KG_SECRET_PROXY_PASSWORD;
    case KG_ERROR_SSH_PASSWORD:
      return KG_SECRET_SSH_PASSWORD;
    case KG_ERROR_SSH_PASSPHRASE:
      return KG_SECRET_SSH_PASSPHRASE;
    default:
      return KG_N_SECRETS;
    }
}

static KgRemedyOutcome
apply_secret (Remedy *remedy)
{
  kg_profile_set_secret (remedy->profile, remedy->secret,
                         gtk_editable_get_text (GTK_EDITABLE (remedy->input)));
  /* A server may want a password of someone who expected the agent to do. */
  if (remedy->secret == KG_SECRET_SSH_PASSWORD)
    remedy->profile->ssh_auth = KG_SSH_AUTH_PASSWORD;
  if (remedy->keep_check != NULL
      && gtk_check_button_get_active (GTK_CHECK_BUTTON (remedy->keep_check)))
    return KG_REMEDY_APPLIED_TO_KEEP;
  return KG_REMEDY_APPLIED;
}

void
kg_remedy_ask_secret (GtkWidget *parent,
                      KgProfile *profile,
                      KgSecret secret,
                      const char *reason,
                      gboolean offer_keyring,
                      KgRemedyFunc callback,
                      gpointer user_data)
{
  static const char *const headings[KG_N_SECRETS] = {
    [KG_SECRET_PASSWORD] = N_ ("Password for “%s”"),
    [KG_SECRET_SENTINEL_PASSWORD] = N_ ("Sentinel Password for “%s”"),
    [KG_SECRET_SSH_PASSWORD] = N_ ("SSH Password for “%s”"),
    [KG_SECRET_SSH_PASSPHRASE] = N_ ("SSH Key Passphrase for “%s”"),
    [KG_SECRET_PROXY_PASSWORD] = N_ ("Proxy Password for “%s”"),
  };
  g_autofree char *title = kg_profile_dup_title (profile);
  g_autofree char *heading = g_strdup_printf (_ (headings[secret]), title);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);
  const char *noun = secret == KG_SECRET_SSH_PASSPHRASE ? _ ("Passphrase") : _ ("Password");
  Remedy remedy = { apply_secret, profile, .secret = secret, .callback = callback, user_data };

  remedy.input = g_object_new (GTK_TYPE_PASSWORD_ENTRY, "show-peek-icon", TRUE, "activates-default",
                               TRUE, "placeholder-text", noun, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (remedy.input), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  noun, -1);
  gtk_box_append (GTK_BOX (box), remedy.input);
  if (offer_keyring)
    {
      remedy.keep_check = gtk_check_button_new_with_mnemonic (_ ("_Remember in the keyring"));
      gtk_check_button_set_active (GTK_CHECK_BUTTON (remedy.keep_check), TRUE);
      gtk_box_append (GTK_BOX (box), remedy.keep_check);
    }
  ask (parent, &(KgQuestion){ heading, reason, box, _ ("C_onnect") }, remedy);
}

static KgRemedyOutcome
apply_trust (Remedy *remedy)
{
  const KgIdentity *identity = kg_error_get_identity (remedy->error);

  kg_profile_set_fingerprint (remedy->profile, identity->kind, identity->host, identity->port,
                              identity->fingerprint);
  return KG_REMEDY_APPLIED;
}

static GtkWidget *
new_identity_label (const char *text, const char *style)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                       PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "max-width-chars", 52, "selectable",
                       TRUE, "can-focus", FALSE, "css-classes", (const char *[]){ style, NULL },
                       NULL);
}

static GtkWidget *
new_identity_card (const KgIdentity *identity)
{
  g_autofree char *address = kg_address_format (identity->host, identity->port);
  GtkWidget *card = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);

  gtk_widget_set_css_classes (card, (const char *[]){ "card", "identity-card", NULL });
  gtk_box_append (GTK_BOX (card), new_identity_label (address, "heading"));
  gtk_box_append (GTK_BOX (card), new_identity_label (identity->fingerprint, "fingerprint"));
  gtk_box_append (GTK_BOX (card), new_identity_label (identity->description, "dim-label"));
  return card;
}

static void
ask_about_identity (GtkWidget *parent, Remedy remedy)
{
  gboolean is_ssh = kg_error_get_identity (remedy.error)->kind == KG_TRUST_SSH;
  KgQuestion question = { .child = new_identity_card (kg_error_get_identity (remedy.error)) };

  remedy.apply = apply_trust;
  if (remedy.error->code == KG_ERROR_UNTRUSTED)
    {
      question.heading = is_ssh ? _ ("Trust This SSH Host?") : _ ("Trust This Certificate?");
      question.body = _ (
          "Keyglass cannot tell who answered, and has sent it no password. Go on only if the server’s administrator gives you the same fingerprint.");
      question.accept = _ ("_Trust and Connect");
      question.destructive = TRUE;
    }
  else
    {
      question.heading =
          is_ssh ? _ ("The SSH Host Key Has Changed") : _ ("The Certificate Has Changed");
      question.body =
          is_ssh
              ? _ (
                  "Someone may be intercepting the connection, so it is blocked. If the administrator confirms the new key, remove the old one from ~/.ssh/known_hosts, or from Trusted Fingerprints in the connection’s settings.")
              : _ (
                  "Someone may be intercepting the connection, so it is blocked. If the administrator confirms the new certificate, remove the old one from Trusted Fingerprints in the connection’s settings.");
    }
  ask (parent, &question, remedy);
}

static KgRemedyOutcome
apply_address_map (Remedy *remedy)
{
  const char *const *announced = kg_error_get_addresses (remedy->error);
  KgRemedyOutcome outcome = KG_REMEDY_DECLINED;

  for (int i = 0; announced[i] != NULL; i++)
    {
      GtkListBoxRow *row = gtk_list_box_get_row_at_index (GTK_LIST_BOX (remedy->input), i);
      char *address = g_strstrip (g_strdup (gtk_editable_get_text (GTK_EDITABLE (row))));

      if (*address == '\0')
        {
          g_free (address);
          continue;
        }
      g_hash_table_insert (remedy->profile->address_map, g_strdup (announced[i]), address);
      outcome = KG_REMEDY_APPLIED;
    }
  return outcome;
}

/* Behind Docker and most NATs, the host that answered has the other nodes' ports too. */
static char *
suggest_address (KgProfile *profile, const char *announced)
{
  const char *mapped = g_hash_table_lookup (profile->address_map, announced);
  int port = profile->port;

  if (mapped != NULL)
    return g_strdup (mapped);
  kg_address_parse (announced, port, NULL, &port, NULL);
  return kg_address_format (profile->host != NULL ? profile->host : "127.0.0.1", port);
}

static void
ask_for_address_map (GtkWidget *parent, Remedy remedy)
{
  KgQuestion question = {
    .heading = _ ("Some Nodes Cannot Be Reached"),
    .body = _ (
        "The servers announce addresses that do not work from here, as happens behind Docker or NAT. Enter the address at which each can be reached."),
    .accept = _ ("_Use These Addresses"),
  };

  remedy.apply = apply_address_map;
  remedy.input = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "valign",
                               GTK_ALIGN_START, "css-classes",
                               (const char *[]){ "boxed-list", "address-offer", NULL }, NULL);
  for (const char *const *address = kg_error_get_addresses (remedy.error); *address; address++)
    {
      g_autofree char *title = g_markup_printf_escaped (_ ("In place of %s"), *address);
      g_autofree char *suggestion = suggest_address (remedy.profile, *address);

      gtk_list_box_append (GTK_LIST_BOX (remedy.input),
                           g_object_new (ADW_TYPE_ENTRY_ROW, "title", title, "text", suggestion,
                                         "activates-default", TRUE, NULL));
    }
  question.child = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", remedy.input,
                                 "hscrollbar-policy", GTK_POLICY_NEVER, "propagate-natural-height",
                                 TRUE, "max-content-height", 300, NULL);
  question.typing = remedy.input;
  kg_typing_mark_kept (remedy.input);
  ask (parent, &question, remedy);
}

gboolean
kg_remedy_offer (GtkWidget *parent,
                 KgProfile *profile,
                 const GError *error,
                 KgRemedyFunc callback,
                 gpointer user_data)
{
  gboolean is_identity =
      kg_error_get_identity (error) != NULL
      && (error->code == KG_ERROR_UNTRUSTED || error->code == KG_ERROR_IDENTITY_CHANGED);
  gboolean is_unreachable = g_error_matches (error, KG_ERROR, KG_ERROR_UNREACHABLE_NODES)
                            && kg_error_get_addresses (error) != NULL;
  Remedy remedy = { .profile = profile, .callback = callback, .user_data = user_data };

  if (!is_identity && !is_unreachable)
    return FALSE;
  remedy.error = g_error_copy (error);
  if (is_identity)
    ask_about_identity (parent, remedy);
  else
    ask_for_address_map (parent, remedy);
  return TRUE;
}

static void
secrets_saved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) parent = user_data;

  if (!kg_keyring_save_finish (result, NULL) && gtk_widget_get_root (parent) != NULL)
    kg_toast (parent, _ ("No keyring is available, so passwords are kept only until you quit"));
}

void
kg_remedy_keep_secrets (GtkWidget *parent, KgProfile *profile, KgProfile *previous)
{
  kg_keyring_save_async (profile, previous, secrets_saved_cb, g_object_ref (parent));
}
