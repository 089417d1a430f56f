package store

import (
	"slices"

	"metastore/internal/filter"
	"metastore/internal/partname"
	"metastore/internal/warehouse"
)

// ReplacePartitions removes the partitions before, which this transaction has read, and adds those
// after. It serves to add, alter, rename and drop, and leaves column statistics and grants alone.
func (tx *Tx) ReplacePartitions(t *Table, before, after []*Partition) error {
	return tx.ReplaceAndRecord(t, before, after, func() error { return nil })
}

// ReplaceAndRecord is ReplacePartitions for an event that may be too large. It calls record as soon as the partitions
// can go into a Snapshot, so that a refusal does not wait for their rows to be written.
func (tx *Tx) ReplaceAndRecord(t *Table, before, after []*Partition, record func() error) error {
	if err := tx.touchTable(t); err != nil {
		return err
	}
	if err := tx.shareDescriptors(t, before, after); err != nil {
		return err
	}
	if err := tx.deletePartitionRows(t, PartitionNames(before)); err != nil {
		return err
	}
	absolute := slices.DeleteFunc(slices.Clone(before), func(p *Partition) bool { return p.Base != "" })
	if err := tx.DeleteUses(t.GetID(), PartitionUse, PartitionNames(absolute)...); err != nil {
		return err
	}
	rows, types := make([]*partitionRow, len(after)), keyTypes(t)
	var uses []Use
	for i, p := range after {
		var err error
		if p.row, err = newPartitionRow(t, p); err != nil {
			return err
		}
		p.row.setKeys(types)
		rows[i] = p.row
		if p.Base == "" && p.Location() != "" {
			uses = append(uses, Use{TableID: t.GetID(), Kind: PartitionUse, Item: p.Name, Location: p.Location(), Dir: p.Dir, Owned: p.Owned})
		}
	}
	if err := record(); err != nil {
		return err
	}
	if err := insert(tx, rows); err != nil {
		return err
	}
	return tx.AddUses(uses...)
}

func (tx *Tx) deletePartitionRows(t *Table, names []string) error {
	return execFor(tx, sqlf("DELETE FROM ms_partitions WHERE table_id = ?", t.GetID()), "name", names)
}

func newPartitionRow(t *Table, p *Partition) (*partitionRow, error) {
	bare := *p.Partition
	bare.CatName, bare.DbName, bare.TableName, bare.Sd = nil, nil, nil, nil
	body, err := encode(&bare)
	row := &partitionRow{
		TableID: t.GetID(), Name: p.Name, DescriptorID: p.descriptor.ID, Owned: p.Owned, CreateTime: int64(p.CreateTime), Body: body,
	}
	if p.Base == "" {
		row.Location = new(p.Location())
	} else if subpath := p.Location()[len(warehouse.Join(p.Base, "")):]; subpath != p.Name {
		row.Subpath = &subpath
	}
	return row, err
}

func keyTypes(t *Table) []filter.Type {
	var types []filter.Type
	for _, key := range t.PartitionKeys[:min(indexedKeys, len(t.PartitionKeys))] {
		types = append(types, filter.TypeOf(key.Type))
	}
	return types
}

func (r *partitionRow) setKeys(types []filter.Type) {
	values := partname.AppendValues(nil, r.Name)
	for i, column := range []**[]byte{&r.Key0, &r.Key1, &r.Key2}[:min(len(types), len(values))] {
		*column = new(types[i].Indexed(values[i]))
	}
}

// ReindexPartitions encodes the values of all partitions again, after the type of a key has changed.
func (tx *Tx) ReindexPartitions(t *Table) error {
	if err := tx.touchTable(t); err != nil {
		return err
	}
	types := keyTypes(t)
	for last := ""; ; {
		rows, err := find[partitionRow](&tx.Reader, sqlf("table_id = ? AND name > ? ORDER BY name LIMIT ?", t.GetID(), last, pageSize))
		if err != nil || len(rows) == 0 {
			return err
		}
		names := make([]string, len(rows))
		for i, row := range rows {
			row.setKeys(types)
			names[i], last = row.Name, row.Name
		}
		if err := tx.deletePartitionRows(t, names); err != nil {
			return err
		}
		if err := insert(tx, rows); err != nil {
			return err
		}
	}
}
