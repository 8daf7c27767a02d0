#include "editors/kg-form.h"

#include "editors/value/kg-value-view.h"
#include "kg-label.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-modifiers.h"
#include "widgets/kg-toolkit.h"
#include "widgets/kg-typing.h"

#include <glib/gi18n.h>

#define MOST_HEIGHT 600
#define PANEL_HEIGHT 40 /* What the desktop keeps of the screen. */
#define VALUE_HEIGHT 190
#define LEAST_VALUE_HEIGHT 110

struct _KgForm
{
  AdwWindow parent_instance;

  GtkWidget *header;
  GtkButton *submit_button;
  GtkScrolledWindow *scrolled;
  GtkListBox *rows;
  GtkLabel *hint;
  GtkLabel *error_label;
  GtkLabel *value_title;
  GtkFrame *value_frame;

  GHashTable *rows_by_id;
  KgValueView *value;
  KgDatabase *database;
  GBytes *key;
  KgFormFunc func;
  KgKeyEventFunc listener_func;
  GtkWidget *listener;
  gboolean offers_replace;
  gboolean replace;
  gboolean running;
};

G_DEFINE_FINAL_TYPE (KgForm, kg_form, ADW_TYPE_WINDOW)

static void submit (KgForm *self);

static int
measure_height (KgForm *self, gpointer part)
{
  int width, height;

  g_object_get (self, "default-width", &width, NULL);
  gtk_widget_measure (part, GTK_ORIENTATION_VERTICAL, width, NULL, &height, NULL, NULL);
  return height;
}

static int
get_most_height (KgForm *self)
{
  GtkWindow *parent = gtk_window_get_transient_for (GTK_WINDOW (self));
  GdkSurface *surface = parent != NULL ? gtk_native_get_surface (GTK_NATIVE (parent)) : NULL;
  GdkMonitor *monitor =
      surface != NULL
          ? gdk_display_get_monitor_at_surface (gdk_surface_get_display (surface), surface)
          : NULL;
  GdkRectangle screen = { .height = G_MAXINT };

  if (monitor != NULL)
    gdk_monitor_get_geometry (monitor, &screen);
  return MIN (MOST_HEIGHT, screen.height - PANEL_HEIGHT);
}

/* A window keeps its size when rows come and go, unless it is told to take a new one, and GTK
 * forgets that during another resize; so the height is a minimum too. If it would be too tall,
 * first the value gives way, and then the rows scroll. */
static void
fit_height (KgForm *self)
{
  GtkWidget *value = GTK_WIDGET (self->value_frame);
  GtkWidget *content = gtk_scrolled_window_get_child (self->scrolled);
  int room = get_most_height (self) - measure_height (self, self->header)
             - measure_height (self, self->error_label);
  int others = measure_height (self, content) - measure_height (self, value);

  gtk_widget_set_size_request (value, -1, CLAMP (room - others, LEAST_VALUE_HEIGHT, VALUE_HEIGHT));
  gtk_scrolled_window_set_min_content_height (
      self->scrolled, MIN (measure_height (self, content), MAX (room, LEAST_VALUE_HEIGHT)));
  g_object_set (self, "default-height", -1, NULL);
}

/* A list whose rows are all hidden would still draw its frame. */
static void
rows_changed_cb (KgForm *self)
{
  GtkWidget *row = gtk_widget_get_first_child (GTK_WIDGET (self->rows));

  while (row != NULL && !gtk_widget_get_visible (row))
    row = gtk_widget_get_next_sibling (row);
  gtk_widget_set_visible (GTK_WIDGET (self->rows), row != NULL);
  fit_height (self);
}

static void
show_error (KgForm *self, const GError *error)
{
  if (error == NULL && !gtk_widget_get_visible (GTK_WIDGET (self->error_label)))
    return;

  gtk_label_set_text (self->error_label, error != NULL ? error->message : "");
  gtk_widget_set_visible (GTK_WIDGET (self->error_label), error != NULL);
  fit_height (self);
}

static void
clear_error (KgForm *self)
{
  show_error (self, NULL);
}

static void
set_running (KgForm *self, gboolean running)
{
  self->running = running;
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "form.submit", !running);
}

static void
finish (KgForm *self)
{
  set_running (self, TRUE);
  kg_destroy_after_answer (GTK_WINDOW (self));
}

static void
replace_answered_cb (KgAnswer answer, gpointer data)
{
  g_autoptr (KgForm) self = data;

  self->replace = answer == KG_ANSWER_ACCEPT;
  if (self->replace)
    submit (self);
  self->replace = FALSE;
}

static void
committed_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  KgForm *self = KG_FORM (source);
  g_autoptr (GError) error = NULL;
  KgCommitResult outcome = kg_commit_finish (result, &error);

  if (!gtk_widget_get_realized (GTK_WIDGET (self)))
    return;

  set_running (self, FALSE);
  if (outcome == KG_COMMIT_DONE || outcome == KG_COMMIT_DISCARDED)
    finish (self);
  else if (self->offers_replace && g_error_matches (error, KG_EDIT_ERROR, KG_EDIT_ERROR_EXISTS))
    kg_ask (
        GTK_WIDGET (self),
        &(KgQuestion){ .heading = _ ("Replace the Other Key?"),
                       .body = _ ("A key with this name already exists. Its value would be lost."),
                       .accept = _ ("_Replace"),
                       .destructive = TRUE },
        replace_answered_cb, g_object_ref (self));
  else
    show_error (self, error);
}

static void
submit (KgForm *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *description = NULL;
  g_autoptr (KgEdit) edit = self->func (self, &description, &error);
  KgCommit commit = { self->database, edit, description, self->listener_func, self->listener };

  show_error (self, error);
  if (edit == NULL)
    return;

  set_running (self, TRUE);
  kg_commit_async (GTK_WIDGET (self), &commit, committed_cb, NULL);
}

/* The outcome of a write that is under way must be seen. */
static gboolean
close_request_cb (KgForm *self)
{
  return self->running;
}

static void
kg_form_dispose (GObject *object)
{
  g_clear_object (&KG_FORM (object)->listener);

  G_OBJECT_CLASS (kg_form_parent_class)->dispose (object);
}

static void
kg_form_finalize (GObject *object)
{
  KgForm *self = KG_FORM (object);

  g_hash_table_unref (self->rows_by_id);
  g_object_unref (self->database);
  g_bytes_unref (self->key);

  G_OBJECT_CLASS (kg_form_parent_class)->finalize (object);
}

static void
kg_form_class_init (KgFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_form_dispose;
  G_OBJECT_CLASS (klass)->finalize = kg_form_finalize;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/editors/kg-form.ui");
  gtk_widget_class_bind_template_child (widget_class, KgForm, header);
  gtk_widget_class_bind_template_child (widget_class, KgForm, submit_button);
  gtk_widget_class_bind_template_child (widget_class, KgForm, scrolled);
  gtk_widget_class_bind_template_child (widget_class, KgForm, rows);
  gtk_widget_class_bind_template_child (widget_class, KgForm, hint);
  gtk_widget_class_bind_template_child (widget_class, KgForm, error_label);
  gtk_widget_class_bind_template_child (widget_class, KgForm, value_title);
  gtk_widget_class_bind_template_child (widget_class, KgForm, value_frame);

  gtk_widget_class_install_action (widget_class, "form.submit", NULL,
                                   (GtkWidgetActionActivateFunc) submit);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_s, KG_PRIMARY_MASK, "form.submit",
                                       NULL);
}

static void
kg_form_init (KgForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->rows_by_id = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_signal_connect (self, "close-request", G_CALLBACK (close_request_cb), NULL);
}

KgForm *
kg_form_new (GtkWidget *parent,
             KgDatabase *database,
             GBytes *key,
             const char *title,
             const char *verb,
             KgFormFunc func)
{
  KgForm *self = g_object_new (KG_TYPE_FORM, "title", title, "transient-for",
                               gtk_widget_get_root (parent), NULL);

  self->database = g_object_ref (database);
  self->key = key != NULL ? g_bytes_ref (key) : NULL;
  self->func = func;
  self->listener = g_object_ref (parent);
  gtk_button_set_label (self->submit_button, verb);
  return self;
}

void
kg_form_present (KgForm *self)
{
  GtkWidget *row = gtk_widget_get_first_child (GTK_WIDGET (self->rows));

  while (row != NULL && !(ADW_IS_ENTRY_ROW (row) && gtk_widget_get_visible (row)))
    row = gtk_widget_get_next_sibling (row);

  fit_height (self);
  kg_typing_guard (GTK_WINDOW (self));
  gtk_window_present (GTK_WINDOW (self));
  if (row != NULL)
    gtk_widget_grab_focus (row);
  else if (self->value != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (self->value));
}

void
kg_form_set_listener (KgForm *self, KgKeyEventFunc func)
{
  self->listener_func = func;
}

void
kg_form_offer_replace (KgForm *self)
{
  self->offers_replace = TRUE;
}

gboolean
kg_form_get_replace (KgForm *self)
{
  return self->replace;
}

KgDatabase *
kg_form_get_database (KgForm *self)
{
  return self->database;
}

GBytes *
kg_form_get_key (KgForm *self)
{
  return self->key;
}

void
kg_form_set_hint (KgForm *self, const char *hint)
{
  gtk_label_set_text (self->hint, hint != NULL ? hint : "");
  gtk_widget_set_visible (GTK_WIDGET (self->hint), hint != NULL);
  fit_height (self);
}

void
kg_form_add_row (KgForm *self, const char *id, GtkWidget *row)
{
  g_hash_table_insert (self->rows_by_id, g_strdup (id), row);
  gtk_list_box_append (self->rows, row);
  g_signal_connect_object (row, "notify::visible", G_CALLBACK (rows_changed_cb), self,
                           G_CONNECT_SWAPPED);
  rows_changed_cb (self);
}

gpointer
kg_form_get_row (KgForm *self, const char *id)
{
  return g_hash_table_lookup (self->rows_by_id, id);
}

GtkWidget *
kg_form_add_text (KgForm *self, const char *id, const char *title, const char *text)
{
  GtkWidget *row = g_object_new (ADW_TYPE_ENTRY_ROW, "title", title, "text",
                                 text != NULL ? text : "", "activates-default", TRUE, NULL);

  g_signal_connect_object (row, "changed", G_CALLBACK (clear_error), self, G_CONNECT_SWAPPED);
  kg_form_add_row (self, id, row);
  return row;
}

const char *
kg_form_get_text (KgForm *self, const char *id)
{
  return gtk_editable_get_text (kg_form_get_row (self, id));
}

GtkWidget *
kg_form_add_choice (KgForm *self, const char *id, const char *title, const char *const *choices)
{
  g_autoptr (GtkStringList) model = gtk_string_list_new (choices);
  GtkWidget *row = g_object_new (ADW_TYPE_COMBO_ROW, "title", title, "model", model, NULL);

  kg_form_add_row (self, id, row);
  return row;
}

guint
kg_form_get_choice (KgForm *self, const char *id)
{
  return adw_combo_row_get_selected (kg_form_get_row (self, id));
}

GBytes *
kg_form_dup_bytes (KgForm *self, const char *id, GError **error)
{
  return kg_unescape (kg_form_get_text (self, id), error);
}

void
kg_form_show_value (KgForm *self, const char *title)
{
  if (self->value == NULL)
    {
      self->value = KG_VALUE_VIEW (kg_value_view_new ());
      gtk_frame_set_child (self->value_frame, GTK_WIDGET (self->value));
    }
  gtk_label_set_text (self->value_title, title != NULL ? title : "");
  gtk_widget_set_visible (GTK_WIDGET (self->value_title), title != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->value_frame), title != NULL);
  fit_height (self);
}

GBytes *
kg_form_dup_value (KgForm *self, GError **error)
{
  return kg_value_view_dup_bytes (self->value, error);
}
