#include "widgets/kg-toast.h"

#include "widgets/kg-format.h"

#define ACTION_SECONDS 10
#define ERROR_SECONDS 8

typedef struct
{
  GtkWidget *overlay;
  KgToastAction action;
  gpointer user_data;
  GDestroyNotify destroy;
} Action;

static GtkWidget *
find_overlay (GtkWidget *widget)
{
  GtkWidget *overlay = gtk_widget_get_ancestor (widget, ADW_TYPE_TOAST_OVERLAY);
  GtkWindow *window = (GtkWindow *) gtk_widget_get_ancestor (widget, GTK_TYPE_WINDOW);

  for (; overlay == NULL && window != NULL; window = gtk_window_get_transient_for (window))
    {
      GtkWidget *content = NULL;

      if (ADW_IS_APPLICATION_WINDOW (window) || ADW_IS_WINDOW (window))
        g_object_get (window, "content", &content, NULL);
      if (ADW_IS_TOAST_OVERLAY (content))
        overlay = content;
      g_clear_object (&content);
    }
  return overlay;
}

static AdwToast *
new_toast (const char *text)
{
  g_autofree char *markup = kg_format_markup (text);

  return adw_toast_new (markup);
}

static void
dismissed_cb (AdwToast *toast, GObject *overlay)
{
  if (g_object_get_data (overlay, "kg-notice") == toast)
    g_object_set_data (overlay, "kg-notice", NULL);
}

/* The newest toast shows at once, since a queue would keep Undo from the latest change. A plain
 * notice makes way for good; one with a button returns when the newer has gone. */
static void
present (GtkWidget *overlay, AdwToast *toast)
{
  AdwToast *notice;

  if (overlay == NULL)
    {
      g_object_unref (toast);
      return;
    }

  notice = g_object_get_data (G_OBJECT (overlay), "kg-notice");
  if (notice != NULL)
    adw_toast_dismiss (notice);
  if (adw_toast_get_button_label (toast) == NULL)
    {
      g_object_set_data (G_OBJECT (overlay), "kg-notice", toast);
      g_signal_connect_object (toast, "dismissed", G_CALLBACK (dismissed_cb), overlay, 0);
    }
  adw_toast_set_priority (toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (overlay), toast);
}

void
kg_toast (GtkWidget *widget, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  present (find_overlay (widget), new_toast (text));
}

void
kg_toast_error (GtkWidget *widget, const GError *error)
{
  AdwToast *toast;

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  toast = new_toast (error->message);
  adw_toast_set_timeout (toast, ERROR_SECONDS);
  present (find_overlay (widget), toast);
}

static void
action_free (gpointer data, GClosure *closure)
{
  Action *action = data;

  if (action->destroy != NULL)
    action->destroy (action->user_data);
  g_free (action);
}

static void
button_clicked_cb (AdwToast *toast, Action *action)
{
  action->action (action->overlay, action->user_data);
}

AdwToast *
kg_toast_with_action (GtkWidget *widget,
                      const char *text,
                      const char *button_label,
                      KgToastAction action,
                      gpointer user_data,
                      GDestroyNotify destroy)
{
  AdwToast *toast = new_toast (text);
  GtkWidget *overlay = find_overlay (widget);
  Action *data = g_new (Action, 1);

  *data = (Action){ overlay, action, user_data, destroy };
  adw_toast_set_button_label (toast, button_label);
  adw_toast_set_timeout (toast, ACTION_SECONDS);
  g_signal_connect_data (toast, "button-clicked", G_CALLBACK (button_clicked_cb), data, action_free,
                         0);
  present (overlay, toast);
  return overlay != NULL ? toast : NULL;
}
