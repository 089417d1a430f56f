package catalog

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// retentionBatch is small, as a batch's files are deleted to the end even if the server is told to stop.
const retentionBatch = 100

// expire drops the partitions that were created more than the table's retention period ago,
// with the files that a client's drop would delete.
func (run *tableRun) expire() error {
	text, asked := run.table.Parameters[retentionKey]
	if !asked {
		return nil
	}
	period, valid := config.ParsePeriod(text)
	if !valid || period < time.Second {
		run.log.Warn("a retention period is ignored: it must be a second or more, such as 30d", loggedTable(run.table.Name()), zap.String("period", ForLog(text)))
		return nil
	}
	cutoff := run.started.Add(-period).Unix()
	// An alter stores the time that its client sends, and some send none.
	isOld := func(created int32) bool { return 0 < created && int64(created) < cutoff }
	for batch := range slices.Chunk(run.oldPartitions(isOld), retentionBatch) {
		count, err := run.drop(batch, DropPartitionOptions{DeleteData: true}, func(_ *store.Reader, t *store.Table) (partitionTest, error) {
			if t.Parameters[retentionKey] != text || actingOwner(t) != run.session.User {
				return nil, errTableChanged
			}
			return func(p *store.Partition) bool { return isOld(p.CreateTime) }, nil
		})
		if run.expired += count; err != nil {
			return err
		}
	}
	return nil
}

// oldPartitions leaves out those whose files cannot be reached, as one would have its whole batch refused.
func (run *tableRun) oldPartitions(isOld func(created int32) bool) (names []string) {
	var unreachable []string
	for _, p := range run.known {
		switch {
		case !isOld(p.CreateTime):
		case ownsData(run.table) && p.Location != "" && run.warehouse.For(p.Location) == nil:
			unreachable = append(unreachable, p.Location)
		default:
			names = append(names, p.Name)
		}
	}
	if len(unreachable) > 0 {
		run.log.Warn("expired partitions stay, as their files cannot be reached", loggedTable(run.table.Name()),
			zap.Int("count", len(unreachable)), zap.String("first", ForLog(warehouse.Redact(unreachable[0]))))
	}
	return names
}
