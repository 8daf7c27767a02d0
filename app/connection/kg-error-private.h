#pragma once

#include "kg-error.h"

/* Sets a KG_ERROR that happened in @stage, and returns FALSE. */
gboolean kg_fail (GError **error, KgStage stage, KgErrorCode code, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* Reports GIO's @cause, met while reaching @address, in our own codes and words. Returns FALSE. */
gboolean kg_fail_to_reach (GError **error, KgStage stage, const char *address, const GError *cause);

/* These take a KG_ERROR, or NULL, and copy what they are given. */
void kg_error_set_identity (GError *error, const KgIdentity *identity);
void kg_error_set_addresses (GError *error, const char *const *addresses);

/* Gives a stage to an error of ours that has none. */
void kg_error_default_stage (GError *error, KgStage stage);

/* Whether the request changed nothing, and might succeed later or on another server. */
gboolean kg_error_is_transient (const GError *error);
