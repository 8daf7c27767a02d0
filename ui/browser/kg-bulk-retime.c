/* Setting or clearing the TTLs of many keys. */

#include "browser/kg-bulk.h"

#include "browser/kg-browser-private.h"
#include "connections/kg-confirm.h"
#include "kg-retiming.h"

#include <glib/gi18n.h>

#define DEFAULT_UNIT 2

/* In the order of the choices; the last clears the TTLs. */
static const gint64 units[] = { 1000, 60000, 3600000, 86400000, 0 };

static void
announce (KgBulk *self)
{
  g_signal_emit_by_name (self->browser, "keys-changed", self->database, self->keys, TRUE);
  kg_key_details_outdate (kg_key_loader_get_details (self->browser->loader));
}

static void
undone_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;

  if (self->browser == NULL)
    return;
  announce (self);
  kg_job_report (GTK_WIDGET (self->browser), KG_JOB (job), result,
                 ngettext ("Restored %s TTL", "Restored %s TTLs", kg_bulk_count_done (job)),
                 KG_NO_OFFER);
}

static void
undo (KgBulk *self)
{
  kg_bulk_run (self, kg_retiming_new_undo_job (self->work), _ ("Restoring"), undone_cb);
}

static void
retimed_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;

  if (self->browser == NULL)
    return;
  announce (self);
  kg_job_report (GTK_WIDGET (self->browser), KG_JOB (job), result,
                 ngettext ("Changed %s TTL", "Changed %s TTLs", kg_bulk_count_done (job)),
                 kg_bulk_offer_undo (self, _ ("_Undo"), undo));
}

static gint64
read_amount (KgBulk *self, const char *name)
{
  gtk_spin_button_update (kg_bulk_get_control (self, name));
  return gtk_spin_button_get_value_as_int (kg_bulk_get_control (self, name))
         * units[adw_combo_row_get_selected (kg_bulk_get_control (self, "unit"))];
}

static void
confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;

  if (!kg_confirm_destructive_finish (result))
    return;
  self->work = kg_retiming_new (self->database, self->keys, read_amount (self, "ttl"),
                                read_amount (self, "spread"));
  self->free_work = (GDestroyNotify) kg_retiming_free;
  kg_bulk_run (self, kg_retiming_new_job (self->work), _ ("Setting TTLs"), retimed_cb);
}

static gboolean
expires (GBinding *binding, const GValue *unit, GValue *sensitive, gpointer unused)
{
  g_value_set_boolean (sensitive, units[g_value_get_uint (unit)] != 0);
  return TRUE;
}

static void
add_amount (KgBulk *self, const char *name, const char *title, int least, GtkWidget *unit)
{
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, NULL);
  GtkWidget *spin = gtk_spin_button_new_with_range (least, 999999, 1);

  gtk_accessible_update_property (GTK_ACCESSIBLE (spin), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  kg_bulk_add_row (self, name, row, spin);
  g_object_bind_property_full (unit, "selected", row, "sensitive", G_BINDING_DEFAULT, expires, NULL,
                               NULL, NULL);
}

void
kg_bulk_retime (KgBulk *self)
{
  g_autoptr (GtkStringList) names = gtk_string_list_new ((const char *[]){
      _ ("Seconds"), _ ("Minutes"), _ ("Hours"), _ ("Days"), _ ("Never expire"), NULL });
  GtkWidget *unit = g_object_new (ADW_TYPE_COMBO_ROW, "title", _ ("Unit"), "model", names, NULL);
  g_autofree char *heading = kg_bulk_dup_heading (
      self, ngettext ("Set the TTL of %s Key", "Set the TTLs of %s Keys", self->keys->length));

  adw_combo_row_set_selected (ADW_COMBO_ROW (unit), DEFAULT_UNIT);
  add_amount (self, "ttl", _ ("Expire After"), 1, unit);
  add_amount (self, "spread", _ ("Plus at Random, Up To"), 0, unit);
  kg_bulk_add_row (self, "unit", unit, unit);
  kg_confirm_destructive_with_child_async (
      GTK_WIDGET (self->browser), kg_database_get_session (self->database), heading, NULL,
      kg_bulk_new_preview (self), _ ("_Apply"), confirmed_cb, kg_bulk_ref (self));
}
