#include "shell/kg-application.h"

#include "widgets/kg-toolkit.h"

struct _KgApplication
{
  AdwApplication parent_instance;
};

G_DEFINE_FINAL_TYPE (KgApplication, kg_application, ADW_TYPE_APPLICATION)

static void
kg_application_activate (GApplication *application)
{
  kg_toolkit_init ();
  gtk_window_present (GTK_WINDOW (adw_application_window_new (GTK_APPLICATION (application))));
}

static void
kg_application_class_init (KgApplicationClass *klass)
{
  G_APPLICATION_CLASS (klass)->activate = kg_application_activate;
}

static void
kg_application_init (KgApplication *self)
{
}

KgApplication *
kg_application_new (void)
{
  return g_object_new (KG_TYPE_APPLICATION, "application-id", KEYGLASS_APP_ID, NULL);
}
