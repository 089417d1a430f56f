package rpc

import (
	"slices"
	"strings"
)

// otherReads holds the methods that change nothing stored and do not start with "get".
var otherReads = []string{
	"aliveSince", "reinitialize", "set_ugi", "setMetaConf", "flushCache", "translate_table_dryrun",
	"fetch_partition_names_req", "partition_name_to_vals", "partition_name_to_spec", "partition_name_has_valid_characters",
	"isPartitionMarkedForEvent", "list_roles", "list_privileges", "show_locks", "show_compact", "find_columns_with_stats",
}

// bookkeeping holds the methods with which engines run each query, or that they call on a timer.
// They would bury the changes that people make.
var bookkeeping = []string{
	"lock", "check_lock", "unlock", "heartbeat", "heartbeat_txn_range",
	"heartbeat_lock_materialization_rebuild", "heartbeat_lock_materialization_rebuild_req",
	"open_txns", "commit_txn", "abort_txn", "allocate_table_write_ids", "add_write_ids_to_min_history", "add_dynamic_partitions",
	"add_write_notification_log", "add_write_notification_log_in_batch", "update_transaction_statistics",
	"find_next_compact", "find_next_compact2", "update_compactor_state", "set_hadoop_jobid",
	"update_compaction_metrics_data", "remove_compaction_metrics_data",
}

// isAudited goes by exceptions, so that a new method is audited until someone decides otherwise.
func isAudited(method string) bool {
	return !strings.HasPrefix(method, "get") && !slices.Contains(otherReads, method) && !slices.Contains(bookkeeping, method)
}
