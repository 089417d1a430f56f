package catalog

import "metastore/internal/store"

// These hints name the queries that common changes make, so that they can travel together. A test counts the round trips.

func hintTable(name TableName) store.Hint {
	return func(r *store.Reader) { _, _ = r.Table(name) }
}

func hintVacancy(name TableName) store.Hint {
	return func(r *store.Reader) {
		_, _ = r.EncodedTable(name)
		_, _ = r.Database(name.DatabaseName)
	}
}

func hintClaims(r *store.Reader) { _, _ = r.ClaimOutlines() }

// hintWithTable is for queries that need the table, and goes by the one that was last seen.
func hintWithTable(name TableName, more func(*store.Reader, *store.Table)) store.Hint {
	return func(r *store.Reader) {
		hintTable(name)(r)
		if t := r.LastSeen(name); t != nil {
			more(r, t)
		}
	}
}

func (c *Catalog) hintDropTable(name TableName, options DropOptions) store.Hint {
	return hintWithTable(name, func(r *store.Reader, t *store.Table) {
		_, _ = viewsOn(r, t)
		if options.DeleteData && ownsData(t) {
			hintClaims(r)
			_, _ = c.takeSurvey(r, exempt{}, []place{placeOf(t.Location())})
		}
	})
}

func hintPartitions(table TableName, names []string) store.Hint {
	return hintWithTable(table, func(r *store.Reader, t *store.Table) { _, _ = findPartitions(r, t, names) })
}

func hintPartition(table TableName, ref PartitionRef) store.Hint {
	return hintWithTable(table, func(r *store.Reader, t *store.Table) { _, _ = findPartition(r, t, ref) })
}

func hintNewPartitions(t *store.Table, partitions []*store.Partition) store.Hint {
	return func(r *store.Reader) {
		_, _ = withoutExisting(r, t, partitions, true)
		store.HintNewPartitions(t, partitions[0])(r)
	}
}
