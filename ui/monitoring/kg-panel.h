/* What the watch panels share: a tool bar with a filter, a table, the details of its selected row,
 * a status line, and the pages that stand in for an empty or forbidden table. */

#pragma once

#include "kg-database.h"
#include "monitoring/kg-table.h"

G_BEGIN_DECLS

/* How the `data` of the selected row is shown. */
typedef enum
{
  KG_DETAILS_NONE,
  KG_DETAILS_TEXT,
  KG_DETAILS_VALUE, /* through the codecs */
} KgDetails;

typedef enum
{
  KG_BUTTON_PLAIN = 0,
  KG_BUTTON_WRITES = 1 << 0,    /* off while the session is read-only */
  KG_BUTTON_NEEDS_ROW = 1 << 1, /* off while no row is selected */
  KG_BUTTON_ACTIVATES = 1 << 2, /* activating a row clicks it */
} KgButtonFlags;

#define KG_TYPE_PANEL (kg_panel_get_type ())
G_DECLARE_DERIVABLE_TYPE (KgPanel, kg_panel, KG, PANEL, AdwBin)

struct _KgPanelClass
{
  AdwBinClass parent_class;

  const KgColumn *columns;
  KgDetails details;
  const char *icon_name;

  /* Called once, when the panel has its database. */
  void (*set_up) (KgPanel *self);
};

typedef void (*KgPanelFunc) (gpointer self);

GtkWidget *kg_panel_new (GType type, KgDatabase *database);

/* These take any subclass. */
KgDatabase *kg_panel_get_database (gpointer self);
KgSession *kg_panel_get_session (gpointer self);
KgTable *kg_panel_get_table (gpointer self);

/* Puts a widget in the tool bar, before or after the filter. */
void kg_panel_add_start (gpointer self, GtkWidget *widget);
void kg_panel_add_end (gpointer self, GtkWidget *widget);

/* Puts a bar of the subclass's own above the tool bar, or below the table. */
void kg_panel_add_bar (gpointer self, GtkWidget *bar, GtkPositionType side);

/* A button for one of the places above. */
GtkWidget *
kg_panel_new_button (gpointer self, const char *label, KgButtonFlags flags, KgPanelFunc clicked);

/* What stands in for a table without rows. @text is plain; @child, such as a button, may be NULL.
 */
void
kg_panel_set_placeholder (gpointer self, const char *title, const char *text, GtkWidget *child);

/* Empties the table and says that the server, or read-only mode, does not allow what it needs. */
void kg_panel_show_refusal (gpointer self, const GError *error);

/* The status line. */
void kg_panel_set_status (gpointer self, const char *text, gboolean is_error);

/* Call it after changing the table's rows. */
void kg_panel_rows_changed (gpointer self);

/* "14:03:59.120" for microseconds since 1970. */
char *kg_panel_format_time (gint64 time);

G_END_DECLS
