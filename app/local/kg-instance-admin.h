/* Work on a running instance. Each call has a connection of its own, which may wait as long as a
 * large snapshot takes. */

#pragma once

#include "kg-instance.h"
#include "kg-reply.h"
#include "kg-request.h"

/* Takes @request. */
void kg_instance_send_async (KgInstance *self,
                             KgRequest *request,
                             GAsyncReadyCallback callback,
                             gpointer user_data);
KgReply *kg_instance_send_finish (KgInstance *self, GAsyncResult *result, GError **error);

/* Writes the data to @file. @target is "PORTABLE", "REDIS" or "VALKEY". */
void kg_instance_export_async (KgInstance *self,
                               const char *target,
                               GFile *file,
                               GAsyncReadyCallback callback,
                               gpointer user_data);
gboolean kg_instance_export_finish (KgInstance *self, GAsyncResult *result, GError **error);

/* How many lines of a reply to CLIENT LIST are not the manager's own connections. */
guint kg_count_applications (const KgReply *client_list);

/* What users paste to reach the running server. @password stands in for the real one if set. */
char *kg_instance_dup_cli_command (KgInstance *self, const char *password);
char *kg_instance_dup_spring_config (KgInstance *self, const char *password);
