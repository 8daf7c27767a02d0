/* The text view of a KgPageBuffer. GTK's clipboard and history would act on the characters that are
 * shown, among them stand-ins and layout; here they act on the draft's bytes. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define KG_TYPE_PAGE_VIEW (kg_page_view_get_type ())
G_DECLARE_FINAL_TYPE (KgPageView, kg_page_view, KG, PAGE_VIEW, GtkTextView)

/* Call this after setting the buffer or "editable", and whenever the draft has changed. */
void kg_page_view_update_actions (KgPageView *self);

G_END_DECLS
