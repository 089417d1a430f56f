package store

// EachPartitionPage visits all partitions of a table, some at a time. visit may use the reader, and replace them under the same names.
func (r *Reader) EachPartitionPage(t *Table, visit func([]*Partition) error) error {
	const text = "SELECT name FROM ms_partitions WHERE table_id = ? AND name > ? ORDER BY name LIMIT ?"
	for last := ""; ; {
		names, err := values[string](r, sqlf(text, t.GetID(), last, pageSize))
		if err != nil || len(names) == 0 {
			return err
		}
		page, err := r.Partitions(t, PartitionQuery{Names: names})
		if err == nil {
			err = visit(page)
		}
		if err != nil || len(names) < pageSize {
			return err
		}
		last = names[len(names)-1]
	}
}
