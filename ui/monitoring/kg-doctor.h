/* The cache doctor: one page on what fills a database, and on what would let reads through it.
 * It sends nothing until the user asks. */

#pragma once

#include "kg-database.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_DOCTOR (kg_doctor_get_type ())
G_DECLARE_FINAL_TYPE (KgDoctor, kg_doctor, KG, DOCTOR, AdwBin)

GtkWidget *kg_doctor_new (KgDatabase *database);

/* Drops the findings, whose links lead into the database that the window shows. */
void kg_doctor_set_database (KgDoctor *self, KgDatabase *database);

G_END_DECLS
