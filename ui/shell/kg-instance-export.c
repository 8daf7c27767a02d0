#include "shell/kg-instance-export.h"

#include "kg-instance-admin.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

/* clang-format off */
static const struct
{
  const char *name;
  const char *title;
  const char *note;
} targets[] = {
  { "PORTABLE", N_("Any server"), N_("Only Keyglass reads the TTLs of hash fields") },
  { "REDIS", N_("Redis 7.4 or later"), N_("Keeps the TTLs of hash fields") },
  { "VALKEY", N_("Valkey 9 or later"), N_("Keeps the TTLs of hash fields") },
};
/* clang-format on */

typedef struct
{
  GtkWidget *parent;
  KgInstance *instance;
  guint target;
} Export;

static void
export_free (Export *self)
{
  g_object_unref (self->parent);
  g_object_unref (self->instance);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Export, export_free)

static void
exported_cb (GObject *instance, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Export) self = user_data;
  g_autoptr (GError) error = NULL;

  if (kg_instance_export_finish (KG_INSTANCE (instance), result, &error))
    kg_toast (self->parent, _ ("Exported"));
  else
    kg_tell (self->parent, _ ("Could Not Export"), error->message);
}

static void
file_chosen_cb (GFile *file, gpointer user_data)
{
  Export *self = user_data;

  if (file == NULL)
    {
      export_free (self);
      return;
    }
  kg_toast (self->parent, _ ("Exporting…"));
  kg_instance_export_async (self->instance, targets[self->target].name, file, exported_cb, self);
}

static void
answered_cb (KgAnswer answer, gpointer user_data)
{
  Export *self = user_data;

  if (answer == KG_ANSWER_ACCEPT)
    kg_choose_file_to_save (self->parent, _ ("Export RDB File"), "dump.rdb", file_chosen_cb, self);
  else
    export_free (self);
}

static void
target_toggled_cb (GtkCheckButton *button, Export *self)
{
  GtkWidget *row = gtk_widget_get_ancestor (GTK_WIDGET (button), GTK_TYPE_LIST_BOX_ROW);

  if (gtk_check_button_get_active (button))
    self->target = gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row));
}

void
kg_instance_export_present (GtkWidget *parent, KgInstance *instance)
{
  Export *self = g_new0 (Export, 1);
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE,
                                  "css-classes", (const char *[]){ "boxed-list", NULL }, NULL);
  GtkWidget *first = NULL;

  self->parent = g_object_ref (parent);
  self->instance = g_object_ref (instance);
  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++)
    {
      GtkWidget *choice = g_object_new (GTK_TYPE_CHECK_BUTTON, "group", first, "active", i == 0,
                                        "valign", GTK_ALIGN_CENTER, NULL);
      AdwActionRow *row =
          g_object_new (ADW_TYPE_ACTION_ROW, "title", _ (targets[i].title), "subtitle",
                        _ (targets[i].note), "activatable-widget", choice, NULL);

      first = first != NULL ? first : choice;
      adw_action_row_add_prefix (row, choice);
      gtk_list_box_append (GTK_LIST_BOX (list), GTK_WIDGET (row));
      g_signal_connect (choice, "toggled", G_CALLBACK (target_toggled_cb), self);
    }
  kg_ask (parent,
          &(KgQuestion){
              .heading = _ ("Export for Which Server?"), .child = list, .accept = _ ("C_ontinue") },
          answered_cb, self);
}
