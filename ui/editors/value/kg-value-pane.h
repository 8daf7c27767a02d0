/* One way of showing the content of a value: the base of the text, hex, tree and image panes. A
 * pane lives as long as its kind of view is wanted, and follows the value's draft and chain. */

#pragma once

#include "kg-decoded-value.h"
#include "kg-search.h"
#include "kg-text-page.h"
#include "widgets/kg-modifiers.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_VALUE_PANE (kg_value_pane_get_type ())
G_DECLARE_DERIVABLE_TYPE (KgValuePane, kg_value_pane, KG, VALUE_PANE, GtkBox)

struct _KgValuePaneClass
{
  GtkBoxClass parent_class;

  /* Called at first, and whenever the value has changed in any way. */
  void (*update) (KgValuePane *self);

  /* Optional. Selects a match and scrolls to it. */
  void (*reveal) (KgValuePane *self, const KgMatch *match);
};

GtkWidget *kg_value_pane_new (GType type, KgDecodedValue *value);
KgDecodedValue *kg_value_pane_get_value (gpointer self);
KgViewKind kg_value_pane_get_view (gpointer self);
void kg_value_pane_update (KgValuePane *self);
void kg_value_pane_reveal (KgValuePane *self, const KgMatch *match);

/* For subclasses: what fills the pane, and the line below it, which is hidden while it is empty. */
void kg_value_pane_set_content (gpointer self, GtkWidget *content, GtkWidget *focus);
void kg_value_pane_set_status (gpointer self, const char *text);
void
kg_value_pane_add_button (gpointer self, const char *icon, const char *name, const char *action);

/* The colour of an ink other than the plain one, in the present style. */
GdkRGBA kg_ink_get_color (KgInk ink);

/* Calls @callback with @object whenever those colours change. */
void kg_ink_watch (GCallback callback, gpointer object);

G_END_DECLS
