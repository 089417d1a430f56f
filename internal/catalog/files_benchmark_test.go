package catalog

import (
	"fmt"
	"testing"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

// wideTable has 24 columns and two partition keys.
func wideTable(name string) *hms.Table {
	table := testTable(name, "", "day", "hour")
	for i := range 23 {
		table.Sd.Cols = append(table.Sd.Cols, &hms.FieldSchema{Name: fmt.Sprint("column_", i), Type: []string{"bigint", "decimal(12,2)", "array<string>"}[i%3]})
	}
	return table
}

func hourlyPartitions(count int) (partitions []*hms.Partition) {
	for i := range count {
		partitions = append(partitions, &hms.Partition{Values: []string{fmt.Sprint(20240000 + i/24), fmt.Sprint(i % 24)}, Sd: wideTable("").Sd})
	}
	return partitions
}

// BenchmarkFileWork leaves out the transactions.
func BenchmarkFileWork(b *testing.B) {
	f := newFixture(b, b.TempDir(), b.TempDir()+"/db")
	f.NoError(f.CreateTable(f.ctx, wideTable("t"), CreateOptions{}))
	t, err := findTable(f.store.Latest(f.ctx), named("t"))
	f.NoError(err)
	requested := hourlyPartitions(200)
	add := func(requested []*hms.Partition) []*store.Partition {
		op := f.begin(f.ctx)
		partitions, err := op.normalizePartitions(t, requested)
		f.NoError(err)
		f.NoError(op.makePartitionDirs(t, partitions, Counting{}))
		op.remakeFound()
		return partitions
	}
	partitions := add(requested)
	for name, work := range map[string]func(){
		"add1":   func() { add(requested[:1]) },
		"add200": func() { add(requested) },
		"guard200": func() {
			places := partitionPlaces(t, partitions)
			guard, err := f.newGuard(f.store.Latest(f.ctx), exemptPartitions(t, partitions), places)
			f.NoError(err)
			for _, p := range places {
				f.Empty(guard.protects(p))
				f.Equal(1, guard.levelsBelowParent(p))
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				work()
			}
		})
	}
}
