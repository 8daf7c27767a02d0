#include "shell/kg-database-picker.h"

#include "kg-cancellable.h"
#include "widgets/kg-accessible.h"
#include "widgets/kg-containers.h"
#include "widgets/kg-format.h"

#include <glib/gi18n.h>

/* A server may have thousands of databases; past this many, only those with keys are listed. */
#define MAX_EMPTY_LISTED 64

struct _KgDatabasePicker
{
  AdwBin parent_instance;

  GtkMenuButton *button;
  GtkLabel *label;
  GtkListBox *rows;
  KgProfile *profile;
  KgDatabase *database;
  GCancellable *listing;
};

G_DEFINE_FINAL_TYPE (KgDatabasePicker, kg_database_picker, ADW_TYPE_BIN)

static char *
name_database (KgDatabasePicker *self, int number)
{
  const char *alias = kg_profile_get_database_alias (self->profile, number);

  return alias != NULL ? g_strdup_printf ("db%d · %s", number, alias)
                       : g_strdup_printf ("db%d", number);
}

static GtkWidget *
add_row (KgDatabasePicker *self, const KgDatabaseInfo *info)
{
  g_autofree char *name = name_database (self, info->number);
  g_autofree char *count = info->n_keys >= 0 ? kg_format_count (info->n_keys) : NULL;
  gboolean is_current = info->number == kg_database_get_number (self->database);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9));
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);

  gtk_box_append (box, g_object_new (GTK_TYPE_IMAGE, "icon-name",
                                     is_current ? "object-select-symbolic" : NULL, NULL));
  gtk_box_append (box, g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0, "hexpand", TRUE,
                                     "ellipsize", PANGO_ELLIPSIZE_END, NULL));
  gtk_box_append (box, g_object_new (GTK_TYPE_LABEL, "label", count, "css-classes",
                                     (const char *[]){ "key-note", NULL }, NULL));
  if (info->n_keys == 0 && !is_current)
    gtk_widget_add_css_class (GTK_WIDGET (box), "dim-label");
  g_object_set_data (G_OBJECT (row), "kg-number", GINT_TO_POINTER (info->number));
  kg_accessible_set_name (row, name);
  gtk_list_box_append (self->rows, row);
  return row;
}

static void
listed_cb (GObject *session, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgDatabasePicker) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) all = kg_session_list_databases_finish (KG_SESSION (session), result, &error);

  if (self->database == NULL || KG_SESSION (session) != kg_database_get_session (self->database)
      || kg_error_is_cancelled (error))
    return;

  kg_list_box_clear (self->rows);
  if (all == NULL)
    add_row (self, &(KgDatabaseInfo){ kg_database_get_number (self->database), -1 });
  for (guint i = 0; all != NULL && i < all->len; i++)
    {
      const KgDatabaseInfo *info = &g_array_index (all, KgDatabaseInfo, i);

      if (info->number == kg_database_get_number (self->database))
        gtk_widget_grab_focus (add_row (self, info));
      else if (i < MAX_EMPTY_LISTED || info->n_keys > 0)
        add_row (self, info);
    }
}

static void
stop_listing (KgDatabasePicker *self)
{
  kg_cancellable_end (&self->listing);
}

static void
opened_cb (KgDatabasePicker *self)
{
  stop_listing (self);
  self->listing = g_cancellable_new ();
  kg_session_list_databases_async (kg_database_get_session (self->database), self->listing,
                                   listed_cb, g_object_ref (self));
}

static void
row_activated_cb (KgDatabasePicker *self, GObject *row)
{
  gtk_menu_button_popdown (self->button);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.database", "i",
                              GPOINTER_TO_INT (g_object_get_data (row, "kg-number")));
}

void
kg_database_picker_show (KgDatabasePicker *self, KgProfile *profile, KgDatabase *database)
{
  g_autofree char *name = NULL;

  g_set_object (&self->profile, profile);
  if (g_set_object (&self->database, database))
    {
      stop_listing (self);
      gtk_menu_button_popdown (self->button);
      kg_list_box_clear (self->rows);
    }
  gtk_widget_set_visible (GTK_WIDGET (self), database != NULL);
  if (database == NULL)
    return;
  name = name_database (self, kg_database_get_number (database));
  gtk_label_set_text (self->label, name);
}

void
kg_database_picker_popup (KgDatabasePicker *self)
{
  gtk_menu_button_popup (self->button);
}

static void
kg_database_picker_dispose (GObject *object)
{
  KgDatabasePicker *self = KG_DATABASE_PICKER (object);

  stop_listing (self);
  g_clear_object (&self->profile);
  g_clear_object (&self->database);
  G_OBJECT_CLASS (kg_database_picker_parent_class)->dispose (object);
}

static void
kg_database_picker_class_init (KgDatabasePickerClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kg_database_picker_dispose;
}

static GtkWidget *
new_popover (KgDatabasePicker *self)
{
  GtkWidget *scroller, *popover;

  self->rows = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                             (const char *[]){ "navigation-sidebar", NULL }, NULL);
  gtk_list_box_set_placeholder (self->rows, g_object_new (GTK_TYPE_LABEL, "label", _ ("Loading…"),
                                                          "height-request", 48, NULL));
  scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->rows, "hscrollbar-policy",
                           GTK_POLICY_NEVER, "propagate-natural-height", TRUE, "max-content-height",
                           500, "width-request", 240, NULL);
  popover = g_object_new (GTK_TYPE_POPOVER, "child", scroller, NULL);
  gtk_widget_add_css_class (popover, "database-list");
  g_signal_connect_swapped (self->rows, "row-activated", G_CALLBACK (row_activated_cb), self);
  g_signal_connect_swapped (popover, "show", G_CALLBACK (opened_cb), self);
  return popover;
}

static void
kg_database_picker_init (KgDatabasePicker *self)
{
  self->label =
      g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 18, NULL);
  self->button =
      g_object_new (GTK_TYPE_MENU_BUTTON, "child", self->label, "always-show-arrow", TRUE,
                    "tooltip-text", _ ("Database"), "popover", new_popover (self), NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->button), "flat");
  kg_accessible_set_name (self->button, _ ("Database"));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->button));
}
