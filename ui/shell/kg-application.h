#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_APPLICATION (kg_application_get_type ())
G_DECLARE_FINAL_TYPE (KgApplication, kg_application, KG, APPLICATION, AdwApplication)

KgApplication *kg_application_new (void);

G_END_DECLS
