/* Puts the preferences into effect, and changes them through a window's actions. */

#include "shell/kg-preferences-window.h"

#include "widgets/kg-dialogs.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#define DEFAULT_DPI (96 * 1024)

typedef struct
{
  GtkWindow *window;
  KgPreferences *preferences;
  GtkCssProvider *fonts;
  gboolean has_told;
} Looks;

static void
apply_style (Looks *self)
{
  g_autofree char *style = NULL;

  g_object_get (self->preferences, "style", &style, NULL);
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                      g_str_equal (style, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                                      : g_str_equal (style, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                                     : ADW_COLOR_SCHEME_DEFAULT);
}

static void
append_font_rule (GString *css, const char *selector, const char *family, const char *fallback)
{
  if (family[0] == '\0')
    return;
  g_string_append_printf (css, "%s { font-family: \"", selector);
  for (const char *rest = family; *rest != '\0'; rest = g_utf8_next_char (rest))
    g_string_append_printf (css, "\\%06x", g_utf8_get_char (rest));
  g_string_append_printf (css, "\", %s; }\n", fallback);
}

static void
apply_fonts (Looks *self)
{
  g_autoptr (GString) css = g_string_new (NULL);
  g_autofree char *font = NULL;
  g_autofree char *data_font = NULL;

  g_object_get (self->preferences, "font", &font, "data-font", &data_font, NULL);
  append_font_rule (css, "window", font, "sans-serif");
  append_font_rule (css, ".monospace", data_font, "monospace");
  gtk_css_provider_load_from_data (self->fonts, css->str, -1);
}

/* Zooming scales the system's resolution, so it adds to a large-text setting. */
static void
apply_zoom (Looks *self)
{
  GtkSettings *settings = gtk_settings_get_default ();
  int zoom, dpi;

  gtk_settings_reset_property (settings, "gtk-xft-dpi");
  g_object_get (self->preferences, "zoom", &zoom, NULL);
  g_object_get (settings, "gtk-xft-dpi", &dpi, NULL);
  if (zoom != KG_ZOOM_NORMAL)
    g_object_set (settings, "gtk-xft-dpi", (dpi > 0 ? dpi : DEFAULT_DPI) * zoom / KG_ZOOM_NORMAL,
                  NULL);
}

static void
not_saved_cb (Looks *self, const char *reason)
{
  if (!self->has_told)
    kg_tell (GTK_WIDGET (self->window), _ ("Preferences Last Only Until You Quit"), reason);
  self->has_told = TRUE;
}

static void
preferences_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  Looks *self = user_data;

  kg_preferences_window_present (self->window, self->preferences);
}

/* The parameter is a number of steps, or 0 for the normal size. */
static void
zoom_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  Looks *self = user_data;
  int steps = g_variant_get_int32 (parameter);
  int zoom;

  g_object_get (self->preferences, "zoom", &zoom, NULL);
  zoom = steps == 0 ? KG_ZOOM_NORMAL : zoom + steps * KG_ZOOM_STEP;
  g_object_set (self->preferences, "zoom", CLAMP (zoom, KG_ZOOM_MIN, KG_ZOOM_MAX), NULL);
}

static void
free_looks (gpointer data)
{
  Looks *self = data;

  gtk_style_context_remove_provider_for_display (gdk_display_get_default (),
                                                 GTK_STYLE_PROVIDER (self->fonts));
  g_signal_handlers_disconnect_by_data (self->preferences, self);
  g_object_unref (self->preferences);
  g_object_unref (self->fonts);
  g_free (self);
}

static void
add_actions (Looks *self)
{
  static const GActionEntry entries[] = { { "preferences", preferences_cb },
                                          { "zoom", zoom_cb, "i" } };
  g_autoptr (GPropertyAction) style = g_property_action_new ("style", self->preferences, "style");

  g_action_map_add_action_entries (G_ACTION_MAP (self->window), entries, G_N_ELEMENTS (entries),
                                   self);
  g_action_map_add_action (G_ACTION_MAP (self->window), G_ACTION (style));
}

void
kg_preferences_attach (GtkApplicationWindow *window)
{
  Looks *self = g_new0 (Looks, 1);

  self->window = GTK_WINDOW (window);
  self->preferences = kg_preferences_new ();
  self->fonts = gtk_css_provider_new ();
  g_object_set_data_full (G_OBJECT (window), "kg-looks", self, free_looks);
  gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                              GTK_STYLE_PROVIDER (self->fonts),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  g_signal_connect_swapped (self->preferences, "notify::style", G_CALLBACK (apply_style), self);
  g_signal_connect_swapped (self->preferences, "notify::font", G_CALLBACK (apply_fonts), self);
  g_signal_connect_swapped (self->preferences, "notify::data-font", G_CALLBACK (apply_fonts), self);
  g_signal_connect_swapped (self->preferences, "notify::zoom", G_CALLBACK (apply_zoom), self);
  g_signal_connect_swapped (self->preferences, "not-saved", G_CALLBACK (not_saved_cb), self);
  add_actions (self);
  apply_style (self);
  apply_fonts (self);
  apply_zoom (self);
}
