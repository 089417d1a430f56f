package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"metastore/internal/partname"
	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// exchange is the transfer of partitions between two tables of one schema.
type exchange struct {
	source, target *store.Table
	before, after  []*store.Partition
}

// ExchangePartitions moves the partitions under a spec of the first keys into another table,
// with their directory, and returns them as they are there.
func (c *Catalog) ExchangePartitions(ctx context.Context, spec map[string]string, source, target TableName) ([]*hms.Partition, error) {
	var x *exchange
	err := c.run(ctx, func(op *operation) error {
		return op.moveAndCommit(func(r *store.Reader) (_ plan, err error) {
			if x, err = newExchange(r, source, target); err != nil {
				return plan{}, err
			}
			move, err := x.plan(r, spec)
			return plan{move, func(tx *store.Tx) error { return x.write(op, tx) }}, err
		})
	})
	if err != nil {
		return nil, err
	}
	return plain(x.after), nil
}

func newExchange(r *store.Reader, sourceName, targetName TableName) (*exchange, error) {
	source, sourceErr := findTable(r, sourceName)
	target, targetErr := findTable(r, targetName)
	switch err := cmp.Or(sourceErr, targetErr); {
	case err != nil:
		return nil, err
	case sourceName.Catalog != targetName.Catalog:
		return nil, Refused.Errorf("partitions cannot be exchanged between catalogs")
	case !ownsData(source) || isIceberg(source) || isView(target):
		return nil, Refused.Errorf("partitions cannot be taken from an external table, or exchanged with a view")
	case !slices.EqualFunc(source.Sd.Cols, target.Sd.Cols, sameNameAndType) || !slices.EqualFunc(source.PartitionKeys, target.PartitionKeys, sameNameAndType):
		return nil, Refused.Errorf("%s and %s have different schemas", displayTable(sourceName), displayTable(targetName))
	default:
		return &exchange{source: source, target: target}, nil
	}
}

// specValues returns the values of a spec, which must name the first keys and no others.
func specValues(t *store.Table, spec map[string]string) ([]string, error) {
	values := make([]string, len(spec))
	for key, value := range spec {
		if position := slices.Index(t.KeyNames(), strings.ToLower(key)); 0 <= position && position < len(values) {
			values[position] = value
		}
	}
	if len(values) == 0 || slices.Contains(values, "") {
		return nil, Refused.Errorf("the spec must give values for the first partition keys of %s, and for no others", displayTable(t.Name()))
	}
	return values, nil
}

func (x *exchange) plan(r *store.Reader, spec map[string]string) (*movement, error) {
	values, err := specValues(x.source, spec)
	if err != nil {
		return nil, err
	}
	prefix := partname.Make(x.source.KeyNames(), values)
	q, err := BySpec(values).query(x.source)
	if err != nil {
		return nil, err
	}
	if x.before, err = r.Partitions(x.source, q); err != nil || len(x.before) == 0 {
		return nil, cmp.Or(err, missingPartition(x.source.Name(), prefix))
	}
	if err := x.placeInTarget(); err != nil {
		return nil, err
	}
	if _, err := withoutExisting(r, x.target, x.after, false); err != nil {
		return nil, err
	}
	from := placeOf(warehouse.Join(x.source.Location(), prefix))
	if len(values) == len(x.source.PartitionKeys) {
		from = partitionPlaces(x.source, x.before)[0]
	}
	to := warehouse.Join(x.target.Location(), prefix)
	return newMovement(x.source, x.target, from, to, exemptPartitions(x.source, x.before), exempt{Parent: x.target.GetID()}), nil
}

func (x *exchange) placeInTarget() error {
	layout := newLayout(x.target)
	for _, p := range x.before {
		if !sameDir(p.Location(), warehouse.Join(x.source.Location(), p.Name)) {
			return Refused.Errorf("partition %s cannot be exchanged, as it is not at its default location", p.Name)
		}
		moved := copyOfPartition(p.Partition, p.Name)
		moved.DbName, moved.TableName = &x.target.DbName, &x.target.TableName
		layout.place(moved, directory{location: warehouse.Join(x.target.Location(), p.Name), owned: true})
		x.after = append(x.after, moved)
	}
	return nil
}

func (x *exchange) write(op *operation, tx *store.Tx) error {
	return inOrder(
		func() error { return tx.MoveStatistics(x.source, x.target, store.PartitionNames(x.before)) },
		func() error { return tx.DeleteGrantsOn(x.source.GetID(), store.PartitionNames(x.before)...) },
		func() error { return tx.ReplacePartitions(x.source, x.before, nil) },
		func() error { return op.storeNew(tx, x.target, x.after, nil) },
		func() error {
			return op.record(tx, "DROP_PARTITION", x.source.Name(), partitionChange(x.source, x.before, nil))
		},
	)
}
