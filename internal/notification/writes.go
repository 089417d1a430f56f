package notification

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

// FileEntry spells a file as messages list it. Readers split it at each "#": Hive 2 takes two parts, and the later
// ones four, of which the third is a directory of deleted files that this server does not keep.
func FileEntry(uri, checksum, subdirectory string) string {
	switch {
	case subdirectory != "":
		return uri + "#" + checksum + "##" + subdirectory
	case checksum != "":
		return uri + "#" + checksum
	default:
		return uri
	}
}

// Writes sums up the events of type store.AcidWrite of one transaction. The zero value is empty.
type Writes struct {
	renderer Renderer
	targets  map[target]*written
}

// target is a table or partition.
type target struct {
	store.TableName
	partition string
}

type written struct {
	latest *hms.WriteEventInfo
	files  map[string]bool // A client that retries reports its files twice.
}

// Add takes in the next event.
func (w *Writes) Add(event store.Event) error {
	s := &source{Event: event, renderer: &w.renderer}
	write := s.write()
	if s.err != nil {
		return fmt.Errorf("cannot read event %d: %w", event.ID, s.err)
	}
	key := target{event.Name, write.GetPartition()}
	if w.targets == nil {
		w.targets = map[target]*written{}
	}
	if w.targets[key] == nil {
		w.targets[key] = &written{files: map[string]bool{}}
	}
	w.targets[key].latest = write
	for _, file := range s.insertion().Files {
		w.targets[key].files[file] = true
	}
	return nil
}

// List returns one entry for each table or partition, in the order of their names.
func (w *Writes) List() []*hms.WriteEventInfo {
	list := []*hms.WriteEventInfo{}
	for _, entry := range w.targets {
		entry.latest.Files = strings.Join(slices.Sorted(maps.Keys(entry.files)), "]") // Hive's separator
		list = append(list, entry.latest)
	}
	slices.SortFunc(list, func(a, b *hms.WriteEventInfo) int {
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Table, b.Table), cmp.Compare(a.GetPartition(), b.GetPartition()))
	})
	return list
}

// write returns all of an ACID write but its files.
func (s *source) write() *hms.WriteEventInfo {
	t, object := s.table(s.Change.After)
	write := &hms.WriteEventInfo{WriteId: s.insertion().WriteId, Database: t.DbName, Table: t.TableName, TableObj: new(string(object))}
	for _, p := range s.partitions(s.Change.PartitionsAfter) {
		write.Partition, write.PartitionObj = new(p.Name), new(string(s.embed(p)))
	}
	return write
}
