#include "widgets/kg-toolkit.h"

#include "widgets/kg-accessible.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-type-badge.h"

#include <gtksourceview/gtksource.h>

/* In characters, as in GTK. */
#define TOOLTIP_WIDTH 50

static void
load_style_sheets (GdkDisplay *display)
{
  g_auto (GStrv) names = g_resources_enumerate_children (KG_RESOURCE_PATH "/style", 0, NULL);

  for (char **name = names; *name != NULL; name++)
    {
      g_autofree char *path = g_strconcat (KG_RESOURCE_PATH "/style/", *name, NULL);
      g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

      gtk_css_provider_load_from_resource (provider, path);
      gtk_style_context_add_provider_for_display (display, GTK_STYLE_PROVIDER (provider),
                                                  GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    }
}

static gboolean
remove_arrow_cb (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused)
{
  if (GTK_IS_POPOVER (g_value_get_object (values)))
    gtk_popover_set_has_arrow (g_value_get_object (values), FALSE);
  return TRUE;
}

/* Without a compositor, the room around a popover's shadow and arrow is drawn black. */
static void
flatten_popovers (GdkDisplay *display)
{
  g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

  gtk_css_provider_load_from_data (
      provider,
      "popover > contents, tooltip { box-shadow: none; border-radius: 0; border-color: gray; }",
      -1);
  g_signal_add_emission_hook (g_signal_lookup ("realize", GTK_TYPE_WIDGET), 0, remove_arrow_cb,
                              NULL, NULL);
  gtk_style_context_add_provider_for_display (display, GTK_STYLE_PROVIDER (provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

static void
widen_tooltip (GtkLabel *label)
{
  gtk_label_set_max_width_chars (label, TOOLTIP_WIDTH);
}

/* GTK gives a tooltip one Latin letter's width for each character, so Chinese would always wrap. */
static gboolean
watch_tooltip_cb (GSignalInvocationHint *hint,
                  guint n_values,
                  const GValue *values,
                  gpointer unused)
{
  GtkWidget *widget = g_value_get_object (values);

  if (GTK_IS_LABEL (widget)
      && g_str_equal (gtk_widget_get_css_name (GTK_WIDGET (gtk_widget_get_native (widget))),
                      "tooltip"))
    {
      g_signal_handlers_disconnect_by_func (widget, widen_tooltip, NULL);
      g_signal_connect (widget, "notify::max-width-chars", G_CALLBACK (widen_tooltip), NULL);
      widen_tooltip (GTK_LABEL (widget));
    }
  return TRUE;
}

void
kg_toolkit_init (void)
{
  static gboolean done;
  GdkDisplay *display;

  if (done)
    return;
  done = TRUE;

  adw_init ();
  gtk_source_init ();
  display = gdk_display_get_default ();
  load_style_sheets (display);
  g_type_class_unref (g_type_class_ref (GTK_TYPE_WIDGET));
  g_signal_add_emission_hook (g_signal_lookup ("realize", GTK_TYPE_WIDGET), 0, watch_tooltip_cb,
                              NULL, NULL);
  kg_accessible_init ();
  kg_keyboard_init ();
  if (!gdk_display_is_composited (display))
    flatten_popovers (display);
  gtk_icon_theme_add_resource_path (gtk_icon_theme_get_for_display (display),
                                    KG_RESOURCE_PATH "/icons");
  g_type_ensure (KG_TYPE_TYPE_BADGE);
}
