#include "browser/kg-bulk.h"

#include "browser/kg-browser-private.h"
#include "kg-label.h"
#include "widgets/kg-format.h"
#include "widgets/kg-job-bar.h"

#include <glib/gi18n.h>

#define PREVIEW_LINES 500
#define PREVIEW_CHARS 120

KgBulk *
kg_bulk_new (KgBrowser *browser, KgKeyList *keys)
{
  KgBulk *self = g_rc_box_new0 (KgBulk);
  KgKeyLoaderState state = kg_key_loader_get_state (browser->loader);

  g_set_weak_pointer (&self->browser, browser);
  self->database = g_object_ref (browser->database);
  self->keys = kg_key_list_ref (keys);
  self->is_filtered = kg_browser_is_filtered (browser);
  self->is_partial = (state != KG_KEY_LOADER_DONE && state != KG_KEY_LOADER_SEARCHED)
                     || !kg_key_tree_is_settled (browser->tree);
  return self;
}

KgBulk *
kg_bulk_ref (KgBulk *self)
{
  return g_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  KgBulk *self = data;

  g_clear_weak_pointer (&self->browser);
  if (self->work != NULL)
    self->free_work (self->work);
  g_clear_object (&self->form);
  kg_key_list_unref (self->keys);
  g_object_unref (self->database);
}

void
kg_bulk_unref (gpointer self)
{
  g_rc_box_release_full (self, clear);
}

char *
kg_bulk_dup_heading (KgBulk *self, const char *format)
{
  g_autofree char *count = kg_format_count (self->keys->length);

  return g_strdup_printf (format, count);
}

static char *
dup_names (KgKeyList *keys)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MIN (keys->length, PREVIEW_LINES); i++)
    {
      g_autofree char *name =
          kg_label_new (keys->names[i]->text, keys->names[i]->length, PREVIEW_CHARS);

      g_string_append_printf (text, "%s%s", i > 0 ? "\n" : "", name);
    }
  if (keys->length > PREVIEW_LINES)
    {
      g_autofree char *more = kg_format_count (keys->length - PREVIEW_LINES);

      g_string_append_c (text, '\n');
      g_string_append_printf (text, _ ("…and %s more"), more);
    }
  return g_string_free (text, FALSE);
}

static void
add_remark (GtkBox *box, const char *text)
{
  gtk_box_append (box, g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "css-classes",
                                     (const char *[]){ "warning", "caption-heading", NULL }, NULL));
}

GtkWidget *
kg_bulk_new_preview (KgBulk *self)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 9));
  g_autofree char *names = dup_names (self->keys);

  if (self->form != NULL)
    gtk_box_append (box, self->form);
  gtk_box_append (box, kg_line_card_new (names, _ ("Affected keys")));
  if (self->is_filtered)
    add_remark (box, _ ("Keys that the filter hides are left out."));
  if (self->is_partial)
    add_remark (box, _ ("Keys that are not loaded yet are left out."));
  return GTK_WIDGET (box);
}

void
kg_bulk_add_row (KgBulk *self, const char *name, GtkWidget *row, GtkWidget *control)
{
  if (self->form == NULL)
    self->form = g_object_ref_sink (g_object_new (GTK_TYPE_LIST_BOX, "selection-mode",
                                                  GTK_SELECTION_NONE, "css-classes",
                                                  (const char *[]){ "boxed-list", NULL }, NULL));
  if (control != row)
    {
      gtk_widget_set_valign (control, GTK_ALIGN_CENTER);
      adw_action_row_add_suffix (ADW_ACTION_ROW (row), control);
      adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), control);
    }
  gtk_list_box_append (GTK_LIST_BOX (self->form), row);
  g_object_set_data (G_OBJECT (self->form), name, control);
}

gpointer
kg_bulk_get_control (KgBulk *self, const char *name)
{
  return g_object_get_data (G_OBJECT (self->form), name);
}

void
kg_bulk_run (KgBulk *self, KgJob *job, const char *title, GAsyncReadyCallback callback)
{
  if (self->browser != NULL)
    {
      kg_job_bar_show (self->browser->jobs, job, title);
      kg_job_run_async (job, callback, kg_bulk_ref (self));
    }
  g_object_unref (job);
}

void
kg_bulk_undo (KgBulk *self)
{
  void (*undo) (KgBulk *) = self->undo;

  if (undo == NULL || self->browser == NULL)
    return;
  self->undo = NULL;
  undo (self);
  kg_browser_update_actions (self->browser);
}

static void
undo_cb (GtkWidget *overlay, gpointer self)
{
  kg_bulk_undo (self);
}

KgOffer
kg_bulk_offer_undo (KgBulk *self, const char *label, void (*undo) (KgBulk *self))
{
  self->undo = undo;
  g_clear_pointer (&self->browser->last_change, kg_bulk_unref);
  self->browser->last_change = kg_bulk_ref (self);
  kg_browser_update_actions (self->browser);
  return (KgOffer){ label, undo_cb, kg_bulk_ref (self), kg_bulk_unref };
}

guint
kg_bulk_count_done (GObject *job)
{
  return kg_job_get_count (KG_JOB (job), KG_OUTCOME_DONE);
}
