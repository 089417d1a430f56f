package store

import "slices"

// maxKeptStatistics is how much of the cache one reader may fill. Of more, the first part stays for the next.
const maxKeptStatistics = cacheSize / 2

// statisticsKey is what one row is remembered under. That there is none is remembered as nil.
type statisticsKey struct{ partition, engine string }

// EachStatistics visits one engine's of the named partitions in order, in bounded memory. Nobody may change them.
func (r *Reader) EachStatistics(t *Table, partitions []string, engine string, visit func(*Statistics)) error {
	if len(storable([]string{engine})) == 0 {
		return nil
	}
	read := statisticsRead{names: storable(partitions), visit: visit, size: &r.statisticsSize}
	read.rows = make([]*Statistics, len(read.names))
	of := subject{tableID: t.GetID()}
	var missing []string
	var positions []int
	for i, name := range read.names {
		var found bool
		if read.rows[i], found = recall[*Statistics](r, of, statisticsKey{name, engine}); !found {
			missing, positions = append(missing, name), append(positions, i)
		}
	}
	if err := r.scanStatistics(t, missing, sqlf("engine = ?", engine), read.add); err != nil {
		return err
	}
	read.advance(len(read.names))
	for _, i := range positions { // Only now is it certain that they are of this stamp.
		if i < read.kept {
			r.keep(of, statisticsKey{read.names[i], engine}, read.rows[i], len(read.names[i])+len(engine)+read.rows[i].footprint())
		}
	}
	return nil
}

// statisticsRead puts rows from the database in their places among those that are remembered.
type statisticsRead struct {
	names   []string
	rows    []*Statistics // by position in names
	visit   func(*Statistics)
	visited int // how many names are done
	kept    int // how many of those still have their rows
	size    *int
}

func (r *statisticsRead) add(s *Statistics) {
	if position, found := slices.BinarySearch(r.names, s.Partition); found {
		r.rows[position] = s
		r.advance(position + 1)
	}
}

// advance visits the rows before a position.
func (r *statisticsRead) advance(end int) {
	for ; r.visited < end; r.visited++ {
		s := r.rows[r.visited]
		if s != nil {
			r.visit(s)
		}
		if *r.size += s.footprint(); *r.size <= maxKeptStatistics {
			r.kept++
		} else {
			r.rows[r.visited] = nil
		}
	}
}

// footprint returns roughly the bytes that a row takes in memory once it has been read.
func (s *Statistics) footprint() int {
	const row, column = 128, 24
	if s == nil {
		return row
	}
	return row + len(s.Partition) + s.Size() + column*len(s.Columns)
}
