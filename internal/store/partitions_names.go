package store

import (
	"errors"
	"io"
)

// NameList holds the names of partitions as PartitionList holds partitions.
type NameList struct{ names spool }

// allNames is the key under which those of a whole table are remembered.
type allNames struct{}

// NameList is PartitionNames in bounded memory. The caller closes the list.
func (r *Reader) NameList(t *Table, selection PartitionQuery) (*NameList, error) {
	return rememberWhole(r, t, selection, allNames{}, func() (*NameList, int, error) {
		list := &NameList{}
		if err := r.scanPartitions(t, selection, false, func(row *partitionRow) error { return list.names.addText(row.Name) }); err != nil {
			return nil, 0, errors.Join(err, list.Close())
		}
		return list, list.names.size(), nil
	})
}

// Len returns the number of names.
func (l *NameList) Len() int { return l.names.count }

// Close releases the list's temporary file, if it has one.
func (l *NameList) Close() error { return l.names.close() }

// Encode writes the names one after another, as the elements of a Thrift list.
func (l *NameList) Encode(w io.Writer) error {
	_, err := io.Copy(w, l.names.reader())
	return err
}
