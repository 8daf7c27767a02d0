#include "widgets/kg-toolkit.h"

#include "widgets/kg-type-badge.h"

#include <gtksourceview/gtksource.h>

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

/* Without a compositor, the room for a popover's shadow is drawn black. */
static void
flatten_popovers (GdkDisplay *display)
{
  g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

  gtk_css_provider_load_from_data (
      provider, "popover > contents, tooltip { box-shadow: none; border-radius: 0; }", -1);
  gtk_style_context_add_provider_for_display (display, GTK_STYLE_PROVIDER (provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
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
  if (!gdk_display_is_composited (display))
    flatten_popovers (display);
  gtk_icon_theme_add_resource_path (gtk_icon_theme_get_for_display (display),
                                    KG_RESOURCE_PATH "/icons");
  g_type_ensure (KG_TYPE_TYPE_BADGE);
}
