package store

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"strconv"

	"metastore/internal/warehouse"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// descriptor is a storage descriptor that partitions share. Its body is empty for partitions that have none.
type descriptor struct {
	descriptorRow
	dir     warehouse.Key
	decoded *hms.StorageDescriptor
}

func newDescriptor(tableID int64, base string, sd *hms.StorageDescriptor) (*descriptor, error) {
	d := &descriptor{descriptorRow: descriptorRow{TableID: tableID, Base: base, Body: []byte{}}}
	identity := strconv.AppendQuote(nil, base)
	if sd != nil {
		bare, serde := *sd, *sd.SerdeInfo
		bare.Location = nil
		var err error
		if d.Body, err = encode(&bare); err != nil {
			return nil, err
		}
		// Thrift writes a map in random order, and fmt in the order of its keys.
		identity = fmt.Appendf(identity, "%q%q", bare.Parameters, serde.Parameters)
		bare.Parameters, serde.Parameters, bare.SerdeInfo = nil, nil, &serde
		if identity, err = wire.Append(identity, &bare); err != nil {
			return nil, err
		}
	}
	hash := sha256.Sum256(identity)
	d.Hash = hash[:]
	return d, nil
}

// at returns the storage descriptor of a partition with this path.
func (d *descriptor) at(path string) (_ *hms.StorageDescriptor, err error) {
	if len(d.Body) == 0 {
		return nil, nil
	}
	if d.decoded == nil {
		if d.decoded, err = wire.Decode[hms.StorageDescriptor](d.Body); err != nil {
			return nil, err
		}
	}
	sd := *d.decoded
	if location := d.location(path); location != "" {
		sd.Location = &location
	}
	return &sd, nil
}

// location returns that of a partition with this path, or "" if it has none.
func (d *descriptor) location(path string) string {
	if d.Base == "" {
		return path
	}
	return warehouse.Join(d.Base, path)
}

func (r *Reader) scanDescriptors(condition query, visit func(*descriptor)) error {
	var row descriptorRow
	q := sqlf("SELECT id, table_id, hash, base, ref_count, body FROM ms_descriptors WHERE "+condition.text, condition.args...)
	return r.scan(q, func() error { visit(&descriptor{descriptorRow: row}); return nil }, &row.ID, &row.TableID, &row.Hash, &row.Base, &row.RefCount, &row.Body)
}

// descriptorKey is the id under which one is remembered.
type descriptorKey int64

func (r *Reader) descriptors(t *Table, ids []int64) (map[int64]*descriptor, error) {
	found, of := map[int64]*descriptor{}, subject{tableID: t.GetID()}
	var unknown []int64
	for _, id := range ids {
		if row, known := recall[descriptorRow](r, of, descriptorKey(id)); known {
			found[id] = &descriptor{descriptorRow: row}
		} else {
			unknown = append(unknown, id)
		}
	}
	err := forBatches(r, "id", unknown, func(in query) error {
		return r.scanDescriptors(in, func(d *descriptor) { found[d.ID] = d })
	})
	for _, id := range unknown {
		if d := found[id]; d != nil {
			r.keep(of, descriptorKey(id), d.descriptorRow, d.size())
		}
	}
	if err == nil && len(found) < len(ids) {
		return nil, failure(fmt.Errorf("partitions refer to missing rows of ms_descriptors, among %v", ids))
	}
	return found, err
}

// shareDescriptors gives each partition after a stored descriptor, and lets go of those of the partitions before.
func (tx *Tx) shareDescriptors(t *Table, before, after []*Partition) error {
	wanted, err := groupDescriptors(t, after)
	if err != nil {
		return err
	}
	counts, changes := map[int64]int64{}, map[int64]int64{}
	for _, p := range before {
		counts[p.descriptor.ID] = p.descriptor.RefCount
		changes[p.descriptor.ID]--
		if d := wanted[string(p.descriptor.Hash)]; d != nil { // Most alters keep it, which saves the search.
			d.ID = p.descriptor.ID
		}
	}
	if err := tx.findDescriptors(t, wanted, counts); err != nil {
		return err
	}
	var missing []*descriptor
	for _, d := range wanted {
		if d.ID == 0 {
			missing = append(missing, d)
		} else {
			changes[d.ID] += d.RefCount
		}
	}
	if err := tx.addDescriptors(t, missing); err != nil {
		return err
	}
	if removed, err := tx.changeRefCounts(t, counts, changes); !removed || err != nil {
		return err
	}
	return tx.releaseBases(t, before)
}

// HintNewPartitions names the query that adding partitions makes, if they are stored like the first.
func HintNewPartitions(t *Table, first *Partition) Hint {
	return func(r *Reader) {
		if d, err := newDescriptor(t.GetID(), first.Base, first.Sd); err == nil {
			_ = r.findDescriptors(t, map[string]*descriptor{string(d.Hash): d}, nil)
		}
	}
}

// groupDescriptors returns the distinct descriptors of partitions by hash, each with the count of its partitions.
func groupDescriptors(t *Table, partitions []*Partition) (map[string]*descriptor, error) {
	distinct := map[string]*descriptor{}
	for i, p := range partitions {
		if i > 0 && sameStorage(partitions[i-1], p) { // Comparing is far cheaper than encoding.
			p.descriptor = partitions[i-1].descriptor
		} else {
			d, err := newDescriptor(t.GetID(), p.Base, p.Sd)
			if err != nil {
				return nil, err
			}
			if distinct[string(d.Hash)] == nil {
				d.dir, distinct[string(d.Hash)] = p.Dir, d
			}
			p.descriptor = distinct[string(d.Hash)]
		}
		p.descriptor.RefCount++
	}
	return distinct, nil
}

func sameStorage(a, b *Partition) bool {
	if a.Base != b.Base || a.Sd == nil || b.Sd == nil {
		return false
	}
	moved := *a.Sd
	moved.Location = b.Sd.Location
	// The generated Equals takes a missing key for one with an empty value.
	return moved.Equals(b.Sd) && maps.Equal(a.Sd.Parameters, b.Sd.Parameters) && maps.Equal(a.Sd.SerdeInfo.Parameters, b.Sd.SerdeInfo.Parameters)
}

// findDescriptors sets the ids of those that are stored already, and notes their counts.
func (r *Reader) findDescriptors(t *Table, wanted map[string]*descriptor, counts map[int64]int64) error {
	var hashes [][]byte
	for _, d := range wanted {
		if d.ID == 0 {
			hashes = append(hashes, d.Hash)
		}
	}
	var row descriptorRow
	q := sqlf("SELECT id, hash, ref_count FROM ms_descriptors WHERE table_id = ?", t.GetID())
	return forBatches(r, "hash", hashes, func(in query) error {
		return r.scan(q.and(in), func() error {
			wanted[string(row.Hash)].ID, counts[row.ID] = row.ID, row.RefCount
			return nil
		}, &row.ID, &row.Hash, &row.RefCount)
	})
}

func (tx *Tx) addDescriptors(t *Table, descriptors []*descriptor) error {
	var rows []*descriptorRow
	bases := map[string]warehouse.Key{}
	for _, d := range descriptors {
		d.ID = tx.newID()
		if rows = append(rows, &d.descriptorRow); d.Base != "" {
			bases[d.Base] = d.dir
		}
	}
	if err := insert(tx, rows); err != nil {
		return err
	}
	return tx.addBases(t, bases)
}

// changeRefCounts removes the descriptors that lose their last partition, and reports whether there were any.
func (tx *Tx) changeRefCounts(t *Table, counts, changes map[int64]int64) (removed bool, _ error) {
	var unused []int64
	byChange := map[int64][]int64{}
	for id, change := range changes {
		if counts[id]+change == 0 {
			unused = append(unused, id)
		} else if change != 0 {
			byChange[change] = append(byChange[change], id)
		}
	}
	for change, ids := range byChange {
		q := sqlf("UPDATE ms_descriptors SET ref_count = ref_count + ? WHERE table_id = ?", change, t.GetID())
		if err := execFor(tx, q, "id", ids); err != nil {
			return false, err
		}
	}
	return len(unused) > 0, execFor(tx, sqlf("DELETE FROM ms_descriptors WHERE table_id = ?", t.GetID()), "id", unused)
}

// rewriteDescriptors stores each descriptor of a table as change leaves it.
func (tx *Tx) rewriteDescriptors(t *Table, change func(base *string, sd *hms.StorageDescriptor)) error {
	var old []*descriptor
	if err := tx.scanDescriptors(sqlf("table_id = ?", t.GetID()), func(d *descriptor) { old = append(old, d) }); err != nil || len(old) == 0 {
		return err
	}
	rows := make([]*descriptorRow, len(old))
	for i, d := range old {
		sd, err := d.at("")
		if err != nil {
			return err
		}
		change(&d.Base, sd)
		changed, err := newDescriptor(t.GetID(), d.Base, sd)
		if err != nil {
			return err
		}
		changed.ID, changed.RefCount = d.ID, d.RefCount
		rows[i] = &changed.descriptorRow
	}
	if err := cmp.Or(tx.touchTable(t), tx.exec(sqlf("DELETE FROM ms_descriptors WHERE table_id = ?", t.GetID()))); err != nil {
		return err
	}
	return insert(tx, rows)
}

// SetPartitionColumns gives all partitions the table's columns.
func (tx *Tx) SetPartitionColumns(t *Table) error {
	return tx.rewriteDescriptors(t, func(_ *string, sd *hms.StorageDescriptor) {
		if sd != nil {
			sd.Cols = t.Sd.Cols
		}
	})
}
