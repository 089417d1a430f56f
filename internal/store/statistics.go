package store

import (
	"cmp"
	"database/sql"

	"github.com/klauspost/compress/snappy"
)

// Statistics holds one engine's column statistics for a table or one of its partitions.
type Statistics struct {
	Partition    string // "" for the table's own
	Engine       string
	LastAnalyzed int64
	Columns      []Column // in the order of their names
}

// Statistics returns every engine's of the named partitions, ordered by name.
func (r *Reader) Statistics(t *Table, partitions []string) (all []*Statistics, _ error) {
	err := r.scanStatistics(t, storable(partitions), always, func(s *Statistics) { all = append(all, s) })
	return all, err
}

func (r *Reader) scanStatistics(t *Table, partitions []string, condition query, visit func(*Statistics)) error {
	q := sqlf("SELECT partition_name, engine, body FROM ms_statistics WHERE table_id = ?", t.GetID()).and(condition)
	var row statisticsRow
	decode := func() error {
		s := &Statistics{Partition: row.PartitionName, Engine: row.Engine}
		body, err := snappy.Decode(nil, row.Body)
		if err == nil {
			err = s.setBody(body)
		}
		if err == nil {
			visit(s)
		}
		return err
	}
	return forBatches(r, "partition_name", partitions, func(in query) error {
		return r.scan(q.and(in).then("ORDER BY partition_name, engine"), decode, &row.PartitionName, &row.Engine, (*sql.RawBytes)(&row.Body))
	})
}

// PartitionsWithStatistics returns a page of the names after last that have column statistics, in order.
func (r *Reader) PartitionsWithStatistics(t *Table, last string) ([]string, error) {
	const text = "SELECT DISTINCT partition_name FROM ms_statistics WHERE table_id = ? AND partition_name > ? ORDER BY partition_name LIMIT ?"
	return values[string](r, sqlf(text, t.GetID(), last, pageSize))
}

// PutStatistics replaces the statistics for each partition and engine given. Without columns, they are removed.
func (tx *Tx) PutStatistics(t *Table, all []*Statistics) error {
	if len(all) == 0 {
		return nil
	}
	if err := tx.touchTable(t); err != nil {
		return err
	}
	var rows []*statisticsRow
	partitions := map[string][]string{}
	for _, s := range all {
		partitions[s.Engine] = append(partitions[s.Engine], s.Partition)
		if len(s.Columns) == 0 {
			continue
		}
		body := s.body()
		if err := checkSize(body); err != nil {
			return err
		}
		rows = append(rows, &statisticsRow{t.GetID(), s.Partition, s.Engine, snappy.Encode(nil, body)}) // The columns are much alike.
	}
	for engine, names := range partitions {
		q := sqlf("DELETE FROM ms_statistics WHERE table_id = ? AND engine = ?", t.GetID(), engine)
		if err := execFor(tx, q, "partition_name", names); err != nil {
			return err
		}
	}
	return insert(tx, rows)
}

// DeleteStatistics removes all statistics of the named partitions.
func (tx *Tx) DeleteStatistics(t *Table, partitions []string) error {
	if err := tx.touchTable(t); err != nil {
		return err
	}
	return execFor(tx, sqlf("DELETE FROM ms_statistics WHERE table_id = ?", t.GetID()), "partition_name", partitions)
}

// RenameStatistics makes statistics follow a renamed partition.
func (tx *Tx) RenameStatistics(t *Table, from, to string) error {
	if err := tx.touchTable(t); err != nil {
		return err
	}
	return tx.exec(sqlf("UPDATE ms_statistics SET partition_name = ? WHERE table_id = ? AND partition_name = ?", to, t.GetID(), from))
}

// MoveStatistics makes statistics follow partitions into another table.
func (tx *Tx) MoveStatistics(from, to *Table, partitions []string) error {
	if err := cmp.Or(tx.touchTable(from), tx.touchTable(to)); err != nil {
		return err
	}
	return execFor(tx, sqlf("UPDATE ms_statistics SET table_id = ? WHERE table_id = ?", to.GetID(), from.GetID()), "partition_name", partitions)
}
