/* The connection list, dialog and questions, against real servers and a real keyring. */

#pragma once

#include "connections/kg-connection-list.h"
#include "test-session.h"
#include "test-ui.h"

/* A window with the list, which connects to what is clicked, as the application's does. */
typedef struct
{
  TestFolder *folder;
  char *path;
  KgProfileStore *store;
  GtkWidget *list;

  KgSession *session; /* the outcome of the last click */
  GError *error;
} Sidebar;

typedef void (*SidebarTest) (Sidebar *sidebar);

void test_sidebar_add (const char *name, SidebarTest test);

/* Forgets all that is only in memory, as quitting does. */
void test_sidebar_restart (Sidebar *sidebar);

/* Opens the dialog for a new connection to 127.0.0.1. */
void test_sidebar_begin (Sidebar *sidebar, const char *name, guint16 port);
void test_sidebar_save (void);

/* Clicks a connection; then waits for the outcome. */
void test_sidebar_connect (Sidebar *sidebar, const char *name);
void test_sidebar_wait (Sidebar *sidebar);

/* The first saved profile. */
KgProfile *test_sidebar_get_first (Sidebar *sidebar);

void test_choose (const char *row_title, guint position);
void test_switch_on (const char *section);
gboolean test_file_holds (const char *path, const char *words);

void test_add_route_tests (void);
void test_add_transfer_tests (void);
void test_add_keyring_tests (void);
