package store

import (
	"errors"

	"metastore/internal/partname"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// Reshape returns the list as change leaves it, and closes the old one. change gets a page at a time.
// The partitions that it gets have no storage descriptors, and it may use a reader.
func (l *PartitionList) Reshape(t *Table, change func([]*Partition) error) (*PartitionList, error) {
	changed := &PartitionList{table: l.table, descriptors: l.descriptors}
	var page []*Partition
	keys, left := t.KeyNames(), l.Len()
	err := l.rows.each(func(descriptorID int64, path string, body []byte) error {
		p, err := wire.Decode[hms.Partition](body)
		if err != nil {
			return err
		}
		page = append(page, &Partition{Partition: p, Name: partname.Make(keys, p.Values), row: &partitionRow{DescriptorID: descriptorID, Location: &path}})
		if left--; left > 0 && len(page) < pageSize {
			return nil
		}
		if err = change(page); err == nil {
			err = changed.addPage(page)
		}
		page = page[:0]
		return err
	})
	if err = errors.Join(err, l.Close()); err != nil {
		return nil, errors.Join(err, changed.Close())
	}
	return changed, nil
}

func (l *PartitionList) addPage(page []*Partition) (err error) {
	var body []byte
	for i := 0; i < len(page) && err == nil; i++ {
		if body, err = wire.Append(body[:0], page[i].Partition); err == nil {
			err = l.rows.add(page[i].row.DescriptorID, page[i].row.path(), body)
		}
	}
	return err
}

// WithoutColumns returns the list with no columns in its storage descriptors. It takes the place of the old one.
func (l *PartitionList) WithoutColumns() (*PartitionList, error) {
	bare := &PartitionList{table: l.table, rows: l.rows, descriptors: make(map[int64]*descriptor, len(l.descriptors))}
	for id, shared := range l.descriptors {
		d := &descriptor{descriptorRow: shared.descriptorRow}
		sd, err := d.at("")
		if sd != nil {
			sd.Cols, sd.Location = []*hms.FieldSchema{}, nil
			d.Body, err = wire.Encode(sd)
		}
		if err != nil {
			return nil, errors.Join(err, l.Close())
		}
		bare.descriptors[id] = d
	}
	return bare, nil
}
