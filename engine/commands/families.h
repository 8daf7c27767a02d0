/* Every family's rows, each list ending with an empty one. */

#pragma once

#include "commands/command.h"

typedef struct
{
  const char *group; /* As COMMAND DOCS names it. */
  const KgeCommand *commands;
} KgeFamily;

/* Ends with an empty one. */
extern const KgeFamily kge_families[];

/* The registry adds it to every container. */
extern const KgeCommand kge_help_subcommand;

extern const KgeCommand kge_acl_commands[];
extern const KgeCommand kge_client_commands[];
extern const KgeCommand kge_cluster_commands[];
extern const KgeCommand kge_command_commands[];
extern const KgeCommand kge_config_commands[];
extern const KgeCommand kge_connection_commands[];
extern const KgeCommand kge_counter_commands[];
extern const KgeCommand kge_database_commands[];
extern const KgeCommand kge_diagnostic_commands[];
extern const KgeCommand kge_dump_commands[];
extern const KgeCommand kge_expire_commands[];
extern const KgeCommand kge_key_commands[];
extern const KgeCommand kge_keyglass_commands[];
extern const KgeCommand kge_lcs_commands[];
extern const KgeCommand kge_migrate_commands[];
extern const KgeCommand kge_object_commands[];
extern const KgeCommand kge_persistence_commands[];
extern const KgeCommand kge_pubsub_commands[];
extern const KgeCommand kge_replication_commands[];
extern const KgeCommand kge_server_commands[];
extern const KgeCommand kge_set_string_commands[];
extern const KgeCommand kge_string_commands[];
extern const KgeCommand kge_transaction_commands[];

extern const KgeCommand kge_bitfield_commands[];
extern const KgeCommand kge_bitmap_commands[];
extern const KgeCommand kge_geo_commands[];
extern const KgeCommand kge_geo_search_commands[];
extern const KgeCommand kge_hash_commands[];
extern const KgeCommand kge_hash_expiry_commands[];
extern const KgeCommand kge_hll_commands[];
extern const KgeCommand kge_list_commands[];
extern const KgeCommand kge_list_end_commands[];
extern const KgeCommand kge_set_algebra_commands[];
extern const KgeCommand kge_set_commands[];
extern const KgeCommand kge_sort_commands[];
extern const KgeCommand kge_zset_algebra_commands[];
extern const KgeCommand kge_zset_commands[];
extern const KgeCommand kge_zset_pop_commands[];
extern const KgeCommand kge_zset_range_commands[];

extern const KgeCommand kge_function_commands[];
extern const KgeCommand kge_script_commands[];
extern const KgeCommand kge_stream_add_commands[];
extern const KgeCommand kge_stream_commands[];
extern const KgeCommand kge_stream_group_commands[];
extern const KgeCommand kge_stream_info_commands[];
extern const KgeCommand kge_stream_newer_commands[];
extern const KgeCommand kge_stream_pending_commands[];
extern const KgeCommand kge_stream_read_commands[];
