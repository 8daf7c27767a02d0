/* The question before anything destructive. */

#pragma once

#include "kg-session.h"
#include "widgets/kg-dialogs.h"

G_BEGIN_DECLS

/* Asks with Cancel and a red @verb, such as "_Delete". On a production connection the button works
 * only once the connection's name is typed. The texts are plain, not markup. An action that has
 * Undo, and so asks nothing elsewhere, must still ask when the profile is `production`. */
void kg_confirm_destructive_async (GtkWidget *parent,
                                   KgSession *session,
                                   const char *heading,
                                   const char *body,
                                   const char *verb,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data);

/* The same, with @child under the body. */
void kg_confirm_destructive_with_child_async (GtkWidget *parent,
                                              KgSession *session,
                                              const char *heading,
                                              const char *body,
                                              GtkWidget *child,
                                              const char *verb,
                                              GAsyncReadyCallback callback,
                                              gpointer user_data);

/* Whether to go ahead. The result's source object is @parent. */
gboolean kg_confirm_destructive_finish (GAsyncResult *result);

/* kg_ask(), except that on a production connection the name must be typed too. */
void kg_confirm_change (GtkWidget *parent,
                        KgSession *session,
                        const KgQuestion *question,
                        KgAnswerFunc callback,
                        gpointer user_data);

G_END_DECLS
