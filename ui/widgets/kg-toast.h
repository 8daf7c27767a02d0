/* Toasts from any widget. They appear in the nearest toast overlay above the widget, or in the
 * window that its dialog belongs to. Text is plain, never markup. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

void kg_toast (GtkWidget *widget, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Shows the error's message; a cancellation shows nothing. */
void kg_toast_error (GtkWidget *widget, const GError *error);

/* A toast with a button, such as Undo. @action gets the overlay, which outlives @widget and may
 * carry further toasts and dialogs. @destroy runs once the toast has gone. The result is
 * borrowed, and NULL if there is no overlay. */
typedef void (*KgToastAction) (GtkWidget *overlay, gpointer user_data);

AdwToast *kg_toast_with_action (GtkWidget *widget,
                                const char *text,
                                const char *button_label,
                                KgToastAction action,
                                gpointer user_data,
                                GDestroyNotify destroy);

G_END_DECLS
