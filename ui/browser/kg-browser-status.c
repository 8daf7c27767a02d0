/* What the browser says about its keys: how many, whether they are all, and why there are none. */

#include "browser/kg-browser-private.h"

#include "widgets/kg-format.h"

#include <glib/gi18n.h>

/* Each step redraws the window, which the scan has to wait for. */
#define PROGRESS_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  KgKeyLoaderState state;
  gboolean is_filtered;
  guint n_known;
  guint n_matches;
  gint64 total;
} Status;

static char *
describe_keys (guint64 count)
{
  g_autofree char *number = kg_format_count (count);

  return g_strdup_printf (ngettext ("%s key", "%s keys", count), number);
}

static char *
describe_count (KgBrowser *self, const Status *status)
{
  gboolean is_whole =
      status->state == KG_KEY_LOADER_DONE || status->state == KG_KEY_LOADER_SEARCHED;
  gboolean knows_all = status->state == KG_KEY_LOADER_DONE && self->type == NULL;
  g_autofree char *matches = kg_format_count (status->n_matches);
  g_autofree char *all =
      describe_keys (knows_all ? status->n_known : MAX (status->total, status->n_known));

  if (!status->is_filtered && is_whole)
    return g_steal_pointer (&all);
  if (!status->is_filtered && status->total >= 0)
    /* Translators: as in "12,345 of 1,000,000 keys". */
    return g_strdup_printf (_ ("%s of %s"), matches, all);
  if (!status->is_filtered)
    return g_strdup_printf (_ ("%s so far"), all);
  if (is_whole)
    /* Translators: as in "12 matches in 1,000,000 keys". */
    return g_strdup_printf (ngettext ("%s match in %s", "%s matches in %s", status->n_matches),
                            matches, all);
  return g_strdup_printf (ngettext ("%s match so far", "%s matches so far", status->n_matches),
                          matches);
}

static void
offer (GtkButton *button, const char *label, const char *action)
{
  gtk_widget_set_visible (GTK_WIDGET (button), action != NULL);
  if (action == NULL)
    return;
  gtk_button_set_label (button, label);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);
}

static void
show_page (KgBrowser *self, const char *icon, const char *title, const char *description)
{
  g_autofree char *markup = description != NULL ? kg_format_markup (description) : NULL;

  adw_status_page_set_icon_name (self->status_page, icon);
  adw_status_page_set_title (self->status_page, title);
  adw_status_page_set_description (self->status_page, markup);
}

static void
explain_emptiness (KgBrowser *self, const Status *status)
{
  const GError *error = kg_key_loader_get_error (self->loader);
  gboolean looks_like_glob =
      !self->is_glob && strpbrk (gtk_editable_get_text (self->filter_entry), "*?[") != NULL;

  offer (self->status_button, _ ("Match as _Glob"), looks_like_glob ? "browser.use-glob" : NULL);
  if (status->state == KG_KEY_LOADER_RUNNING)
    show_page (self, NULL, NULL, status->is_filtered ? _ ("Searching…") : _ ("Loading…"));
  else if (g_error_matches (error, KG_ERROR, KG_ERROR_UNAVAILABLE))
    show_page (self, "changes-prevent-symbolic", _ ("Keys Cannot Be Listed"),
               _ ("This server does not allow SCAN. Type a key’s exact name to open it."));
  else if (error != NULL)
    show_page (self, "dialog-warning-symbolic", _ ("Keys Cannot Be Listed"), error->message);
  else if (status->state == KG_KEY_LOADER_STOPPED)
    show_page (self, "edit-find-symbolic", _ ("No Matches So Far"), NULL);
  else if (status->is_filtered)
    show_page (self, "edit-find-symbolic", _ ("No Matching Keys"), NULL);
  else
    {
      show_page (self, "folder-symbolic", _ ("No Keys"), _ ("This database is empty."));
      offer (self->status_button, _ ("_New Key…"), "browser.new-key");
    }
}

static void
update_notice (KgBrowser *self, const Status *status)
{
  const GError *error = kg_key_loader_get_error (self->loader);
  gboolean has_text = kg_key_tree_get_filter (self->tree) != NULL;
  gboolean is_shown = status->state == KG_KEY_LOADER_STOPPED || error != NULL;
  gboolean is_cut =
      kg_key_layout_get_n_rows (kg_key_tree_get_layout (self->tree)) > KG_KEY_ROWS_MAX;

  gtk_widget_set_visible (self->notice, is_shown || is_cut);
  gtk_widget_set_tooltip_text (self->notice, error != NULL ? error->message : NULL);
  if (!is_shown)
    {
      if (is_cut)
        gtk_label_set_text (self->notice_label, _ ("Too many rows. Filter to see the rest."));
      offer (self->notice_button, NULL, NULL);
      return;
    }

  if (error != NULL)
    gtk_label_set_text (self->notice_label, _ ("Listing the keys failed"));
  else
    gtk_label_set_text (self->notice_label, _ ("Only some keys are loaded"));
  offer (self->notice_button,
         error != NULL ? _ ("_Retry")
         : has_text    ? _ ("_Search All")
                       : _ ("_Load All"),
         "browser.resume");
}

void
kg_browser_update_status (KgBrowser *self)
{
  KgKeyLayout *layout = kg_key_tree_get_layout (self->tree);
  gint64 now = g_get_monotonic_time ();
  g_autofree char *count = NULL;
  Status status = {
    .state = kg_key_loader_get_state (self->loader),
    .is_filtered = kg_browser_is_filtered (self),
    .n_known = kg_key_tree_get_n_known (self->tree),
    .n_matches = kg_key_layout_get_keys (layout)->length,
    .total = kg_key_loader_get_total (self->loader),
  };
  gboolean is_running = status.state == KG_KEY_LOADER_RUNNING;

  /* The layout that is on its way will call again. */
  if (!is_running && !kg_key_tree_is_settled (self->tree))
    return;

  count = describe_count (self, &status);
  if (!g_str_equal (count, gtk_label_get_text (self->count_label)))
    gtk_label_set_text (self->count_label, count);
  gtk_widget_set_visible (self->stop_button, is_running);
  gtk_widget_set_visible (self->refresh_button, !is_running);
  gtk_widget_set_visible (GTK_WIDGET (self->progress), is_running);
  if (!is_running || now - self->progress_shown_at > PROGRESS_INTERVAL)
    {
      gtk_progress_bar_set_fraction (self->progress,
                                     is_running ? kg_key_loader_get_progress (self->loader) : 0);
      self->progress_shown_at = now;
    }

  update_notice (self, &status);
  gtk_stack_set_visible_child_name (self->stack, status.n_matches > 0 ? "keys" : "status");
  if (status.n_matches == 0)
    explain_emptiness (self, &status);
}
