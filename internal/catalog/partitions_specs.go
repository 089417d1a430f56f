package catalog

import (
	"context"
	"encoding/json"
	"strings"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

// groupingParameter makes the older calls group a table's partitions, as the newer ones always do.
const groupingParameter = "hive.hcatalog.partition.spec.grouping.enabled"

// PartitionSpecs returns the selected partitions as one spec that lists them, unless the table asks for groups.
func (c *Catalog) PartitionSpecs(ctx context.Context, name TableName, selection Selection) ([]*hms.PartitionSpec, error) {
	return readObjects(ctx, c, name, selection, func(r *store.Reader, t *store.Table, q store.PartitionQuery) ([]*hms.PartitionSpec, error) {
		partitions, err := r.Partitions(t, q)
		if err != nil {
			return nil, err
		}
		if parameters(t.Parameters).isTrue(groupingParameter) {
			return groupPartitions(t, plain(partitions), nil)
		}
		spec := listSpec(t, plain(partitions))
		spec.RootPath = t.Sd.Location
		return []*hms.PartitionSpec{spec}, nil
	})
}

// GroupedPartitionSpecs returns the selected partitions as a spec for each storage descriptor in the
// table's directory, and a last one that lists those elsewhere.
func (c *Catalog) GroupedPartitionSpecs(ctx context.Context, name TableName, selection Selection, projection Projection) ([]*hms.PartitionSpec, error) {
	fields, err := selectFields[hms.Partition](projection.Fields)
	if err != nil {
		return nil, err
	}
	return readObjects(ctx, c, name, selection, func(r *store.Reader, t *store.Table, q store.PartitionQuery) ([]*hms.PartitionSpec, error) {
		partitions, err := projection.read(ctx, r, t, q)
		if err != nil {
			return nil, err
		}
		return groupPartitions(t, partitions, fields)
	})
}

func groupPartitions(t *store.Table, partitions []*hms.Partition, fields fieldSet) ([]*hms.PartitionSpec, error) {
	g := &grouper{table: t, specs: []*hms.PartitionSpec{}, byContent: map[string]*sharedSpec{}, byStored: map[storedAs]*sharedSpec{}}
	var elsewhere []*hms.Partition
	for _, whole := range partitions {
		p := project(whole, fields)
		path, inside := relativePath(t, p)
		if !inside {
			elsewhere = append(elsewhere, p)
			continue
		}
		group, err := g.groupOf(whole, p.Sd, path != nil)
		if err != nil {
			return nil, err
		}
		group.Partitions = append(group.Partitions, &hms.PartitionWithoutSD{
			Values: p.Values, CreateTime: p.CreateTime, LastAccessTime: p.LastAccessTime, RelativePath: path, Parameters: p.Parameters,
		})
	}
	if elsewhere != nil {
		return append(g.specs, listSpec(t, elsewhere)), nil
	}
	return g.specs, nil
}

// relativePath returns what a client appends to the table's location, or nil if the partition has no location.
func relativePath(t *store.Table, p *hms.Partition) (_ *string, inside bool) {
	if p.Sd == nil || p.Sd.Location == nil {
		return nil, true
	}
	rest, found := strings.CutPrefix(*p.Sd.Location, t.Location())
	return &rest, found && t.Location() != "" && (rest == "" || rest[0] == '/' || strings.HasSuffix(t.Location(), "/"))
}

type sharedSpec = hms.PartitionSpecWithSharedSD

// grouper finds the group of a storage descriptor. It encodes each stored one only once.
type grouper struct {
	table     *store.Table
	specs     []*hms.PartitionSpec
	byContent map[string]*sharedSpec
	byStored  map[storedAs]*sharedSpec
}

// storedAs tells stored descriptors apart by a part that all of their partitions share.
type storedAs struct {
	serde   *hms.SerDeInfo
	located bool
}

func (g *grouper) groupOf(whole *hms.Partition, sd *hms.StorageDescriptor, located bool) (*sharedSpec, error) {
	stored := storedAs{located: located}
	if whole.Sd != nil {
		stored.serde = whole.Sd.SerdeInfo
	}
	if group := g.byStored[stored]; group != nil {
		return group, nil
	}
	if located {
		sd = new(*sd)
		sd.Location = g.table.Sd.Location
	}
	content, err := json.Marshal(sd) // Unlike Thrift, it writes a map in the order of its keys.
	if g.byContent[string(content)] == nil {
		spec := newSpec(g.table)
		spec.RootPath, spec.SharedSDPartitionSpec = g.table.Sd.Location, &sharedSpec{Sd: sd}
		g.specs, g.byContent[string(content)] = append(g.specs, spec), spec.SharedSDPartitionSpec
	}
	g.byStored[stored] = g.byContent[string(content)]
	return g.byStored[stored], err
}

func newSpec(t *store.Table) *hms.PartitionSpec {
	return &hms.PartitionSpec{CatName: t.CatName, DbName: t.DbName, TableName: t.TableName}
}

func listSpec(t *store.Table, partitions []*hms.Partition) *hms.PartitionSpec {
	spec := newSpec(t)
	spec.PartitionList = &hms.PartitionListComposingSpec{Partitions: partitions}
	return spec
}
