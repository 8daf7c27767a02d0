#include "editors/value/kg-formatters-dialog.h"

#include "kg-codec-error.h"
#include "kg-formatter.h"
#include "widgets/kg-containers.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toolkit.h"
#include "widgets/kg-typing.h"

#include <glib/gi18n.h>

#define KG_TYPE_FORMATTERS_DIALOG (kg_formatters_dialog_get_type ())
G_DECLARE_FINAL_TYPE (KgFormattersDialog, kg_formatters_dialog, KG, FORMATTERS_DIALOG, AdwWindow)

struct _KgFormattersDialog
{
  AdwWindow parent_instance;
  GtkStack *stack;
  GtkListBox *list;
  GtkEditable *name;
  GtkEditable *decode;
  GtkEditable *encode;
  GtkSpinButton *seconds;
  GtkWidget *remove;
  GtkLabel *complaint;
  GPtrArray *formatters;
  guint edited; /* past the end for a new one */
};

G_DEFINE_FINAL_TYPE (KgFormattersDialog, kg_formatters_dialog, ADW_TYPE_WINDOW)

static void
show_list (KgFormattersDialog *self)
{
  kg_list_box_clear (self->list);
  for (guint i = 0; i < self->formatters->len; i++)
    {
      const KgFormatter *formatter = self->formatters->pdata[i];
      g_autofree char *command =
          kg_formatter_join_command ((const char *const *) formatter->decode);
      AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable",
                                        TRUE, "subtitle-lines", 1, NULL);

      g_object_set (row, "title", formatter->name, "subtitle", command, NULL);
      kg_row_stop_wrapping (row);
      adw_action_row_add_suffix (row, gtk_image_new_from_icon_name ("go-next-symbolic"));
      gtk_list_box_append (self->list, GTK_WIDGET (row));
    }
  gtk_stack_set_visible_child_name (self->stack, "list");
  kg_typing_mark_kept (GTK_WIDGET (self));
}

static void
show_form (KgFormattersDialog *self, guint index)
{
  static const KgFormatter blank = { "", .seconds = KG_FORMATTER_DEFAULT_SECONDS };
  const KgFormatter *formatter =
      index < self->formatters->len ? self->formatters->pdata[index] : &blank;
  g_autofree char *decode = kg_formatter_join_command ((const char *const *) formatter->decode);
  g_autofree char *encode = kg_formatter_join_command ((const char *const *) formatter->encode);

  self->edited = index;
  gtk_editable_set_text (self->name, formatter->name);
  gtk_editable_set_text (self->decode, decode);
  gtk_editable_set_text (self->encode, encode);
  gtk_spin_button_set_value (self->seconds, formatter->seconds);
  gtk_widget_set_visible (self->remove, formatter != &blank);
  gtk_widget_hide (GTK_WIDGET (self->complaint));
  gtk_stack_set_visible_child_name (self->stack, "form");
  kg_typing_mark_kept (GTK_WIDGET (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->name));
}

static KgFormatter *
read_form (KgFormattersDialog *self, GError **error)
{
  g_autofree char *name = g_strstrip (g_strdup (gtk_editable_get_text (self->name)));
  g_auto (GStrv) decode = kg_formatter_split_command (gtk_editable_get_text (self->decode), error);
  g_auto (GStrv) encode =
      decode != NULL ? kg_formatter_split_command (gtk_editable_get_text (self->encode), error)
                     : NULL;

  if (encode == NULL)
    return NULL;
  for (guint i = 0; i < self->formatters->len; i++)
    if (i != self->edited && g_str_equal (((KgFormatter *) self->formatters->pdata[i])->name, name))
      {
        g_set_error (error, KG_CODEC_ERROR, KG_CODEC_ERROR_INVALID,
                     _ ("Another formatter has this name."));
        return NULL;
      }
  gtk_spin_button_update (self->seconds);
  return kg_formatter_new (name, (const char *const *) decode, (const char *const *) encode,
                           gtk_spin_button_get_value_as_int (self->seconds), error);
}

/* Stores the list with @formatter, or with nothing, in the edited one's place. */
static gboolean
store (KgFormattersDialog *self, KgFormatter *formatter, GError **error)
{
  g_autoptr (GPtrArray) formatters =
      g_ptr_array_copy (self->formatters, (GCopyFunc) kg_formatter_ref, NULL);
  g_autofree char *path = kg_formatters_dup_default_path ();

  if (self->edited < formatters->len)
    g_ptr_array_remove_index (formatters, self->edited);
  if (formatter != NULL)
    g_ptr_array_insert (formatters, self->edited, kg_formatter_ref (formatter));
  if (!kg_formatters_save (formatters, path, error))
    return FALSE;
  g_ptr_array_unref (self->formatters);
  self->formatters = g_steal_pointer (&formatters);
  return TRUE;
}

static void
commit_cb (KgFormattersDialog *self, GtkWidget *button)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgFormatter) formatter = button != self->remove ? read_form (self, &error) : NULL;

  if (error == NULL && store (self, formatter, &error))
    {
      show_list (self);
      return;
    }
  gtk_label_set_text (self->complaint, error->message);
  gtk_widget_show (GTK_WIDGET (self->complaint));
}

static void
add_cb (KgFormattersDialog *self)
{
  show_form (self, self->formatters->len);
}

static void
row_activated_cb (KgFormattersDialog *self, GtkListBoxRow *row)
{
  show_form (self, gtk_list_box_row_get_index (row));
}

static void
kg_formatters_dialog_finalize (GObject *object)
{
  g_ptr_array_unref (KG_FORMATTERS_DIALOG (object)->formatters);
  G_OBJECT_CLASS (kg_formatters_dialog_parent_class)->finalize (object);
}

static void
kg_formatters_dialog_class_init (KgFormattersDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kg_formatters_dialog_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/value/kg-formatters-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, KgFormattersDialog, stack);
  gtk_widget_class_bind_template_child (widget_class, KgFormattersDialog, list);
  gtk_widget_class_bind_template_child (widget_class, KgFormattersDialog, name);
  gtk_widget_class_bind_template_child (widget_class, KgFormattersDialog, decode);
  gtk_widget_class_bind_template_child (widget_class, KgFormattersDialog, encode);
  gtk_widget_class_bind_template_child (widget_class, KgFormattersDialog, seconds);
  gtk_widget_class_bind_template_child (widget_class, KgFormattersDialog, remove);
  gtk_widget_class_bind_template_child (widget_class, KgFormattersDialog, complaint);
  gtk_widget_class_bind_template_callback (widget_class, add_cb);
  gtk_widget_class_bind_template_callback (widget_class, commit_cb);
  gtk_widget_class_bind_template_callback (widget_class, row_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, show_list);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
kg_formatters_dialog_init (KgFormattersDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_spin_button_set_range (self->seconds, 1, KG_FORMATTER_MAX_SECONDS);
  gtk_spin_button_set_increments (self->seconds, 1, 10);
}

void
kg_formatters_dialog_show (GtkWidget *parent)
{
  g_autofree char *path = kg_formatters_dup_default_path ();
  g_autoptr (GError) error = NULL;
  GPtrArray *formatters = kg_formatters_load (path, &error);
  KgFormattersDialog *self;

  /* A file that could not be read must not be written over. */
  if (formatters == NULL)
    {
      kg_tell (parent, _ ("Cannot Edit Formatters"), error->message);
      return;
    }
  self =
      g_object_new (KG_TYPE_FORMATTERS_DIALOG, "transient-for", gtk_widget_get_root (parent), NULL);
  self->formatters = formatters;
  show_list (self);
  kg_typing_guard (GTK_WINDOW (self));
  gtk_window_present (GTK_WINDOW (self));
}
