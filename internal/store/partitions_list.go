package store

import (
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/wire"
)

// Field ids in the IDL's Partition and StorageDescriptor.
const (
	partitionDatabaseField = 2
	partitionTableField    = 3
	partitionStorageField  = 6
	partitionCatalogField  = 9
	storageLocationField   = 2
)

// PartitionList holds partitions as they are stored, in bounded memory, so that a reply can be sent
// after its snapshot has ended and without decoding anything.
type PartitionList struct {
	table       TableName
	rows        spool
	descriptors map[int64]*descriptor
}

// PartitionList returns the selected partitions, ordered by name. The caller closes the list.
func (r *Reader) PartitionList(t *Table, selection PartitionQuery) (*PartitionList, error) {
	return rememberWhole(r, t, selection, allPartitions{}, func() (*PartitionList, int, error) {
		list, err := r.readList(t, selection)
		if err != nil {
			return nil, 0, err
		}
		return list, list.size(), nil
	})
}

// allPartitions is the key under which the list of a whole table is remembered.
type allPartitions struct{}

// rememberWhole is Remember if all partitions are selected. Other selections seldom come again.
func rememberWhole[T any](r *Reader, t *Table, selection PartitionQuery, key any, load func() (T, int, error)) (T, error) {
	if selection.isAll() {
		return Remember(r, t, key, load)
	}
	value, _, err := load()
	return value, err
}

func (l *PartitionList) size() int {
	const descriptorOverhead = 192
	size := l.rows.size()
	for _, d := range l.descriptors {
		size += d.size() + descriptorOverhead
	}
	return size
}

func (r *Reader) readList(t *Table, selection PartitionQuery) (*PartitionList, error) {
	list := &PartitionList{table: t.Name()}
	ids := map[int64]bool{}
	err := r.scanPartitions(t, selection, true, func(row *partitionRow) error {
		ids[row.DescriptorID] = true
		return list.rows.add(row.DescriptorID, row.path(), row.Body)
	})
	if err == nil {
		list.descriptors, err = r.descriptors(t, slices.Collect(maps.Keys(ids)))
	}
	if err != nil {
		return nil, errors.Join(err, list.Close())
	}
	return list, nil
}

// Len returns the number of partitions.
func (l *PartitionList) Len() int { return l.rows.count }

// Close releases the list's temporary file, if it has one.
func (l *PartitionList) Close() error { return l.rows.close() }

// Encode writes the partitions one after another, as the elements of a Thrift list.
func (l *PartitionList) Encode(w io.Writer) error {
	names := wire.AppendStringField(nil, partitionCatalogField, l.table.Catalog)
	names = wire.AppendStringField(names, partitionDatabaseField, l.table.Database)
	names = wire.AppendStringField(names, partitionTableField, l.table.Table)
	var encoded []byte
	return l.rows.each(func(descriptorID int64, path string, body []byte) error {
		encoded = append(append(encoded[:0], wire.Fields(body)...), names...)
		encoded = append(l.descriptors[descriptorID].appendField(encoded, path), thrift.STOP)
		_, err := w.Write(encoded)
		return err
	})
}

func (d *descriptor) appendField(dst []byte, path string) []byte {
	if len(d.Body) == 0 {
		return dst
	}
	dst = append(wire.AppendField(dst, thrift.STRUCT, partitionStorageField), wire.Fields(d.Body)...)
	if location := d.location(path); location != "" {
		dst = wire.AppendStringField(dst, storageLocationField, location)
	}
	return append(dst, thrift.STOP)
}
