package catalog

import (
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// Merging says whether new statistics replace those stored, or describe rows that were inserted.
type Merging int

const (
	// Replace is for statistics of all rows.
	Replace Merging = iota
	// MergeAccurate skips the columns that are not listed as accurate. From Hive 3 on, an insert keeps the list,
	// so a column that is not on it has rows that its statistics do not cover.
	MergeAccurate
	// MergeAll is for Hive 2, which clears the list with every insert. It merges every column, but as nothing
	// says that the stored figures were up to date, it adds none to the list.
	MergeAll
)

// priorColumn is what is known of a column before a write.
type priorColumn struct {
	stored store.Column // by the engine that writes, or nil
	listed bool         // as accurate
	// measured says that some engine has statistics. Hive lists the columns of an empty table without any.
	measured bool
}

// apply returns what is to be stored for a column, or nil to leave it, and whether that is accurate.
func (m Merging) apply(prior priorColumn, update store.Column) (_ store.Column, accurate bool, _ error) {
	if m == Replace {
		return update, true, nil
	}
	accurate = prior.listed && (prior.stored != nil || !prior.measured)
	switch {
	case !accurate && m == MergeAccurate:
		return nil, false, nil
	case prior.stored == nil:
		return update, accurate, nil
	}
	old, added := figuresOf(prior.stored), figuresOf(update)
	if old.kind != added.kind {
		return nil, false, nil
	}
	result, err := store.EncodeColumn(&hms.ColumnStatisticsObj{
		ColName: string(update.Name()), ColType: string(added.colType), StatsData: merged(&old.figures, &added.figures).data(),
	})
	return result, accurate && !old.lacksRange() && !added.lacksRange(), err
}

// lacksRange reports values whose bounds were left out. Hive counts one distinct value where all are null.
func (f figures) lacksRange() bool {
	return f.kind != stringKind && f.distinct > 1 && (f.low.form == absent || f.high.form == absent)
}

// merged returns the statistics of the rows of a and b together. A histogram describes only a part, and is
// dropped. So are sketches that have no union, and the distinct count is then the larger one.
func merged(a, b *figures) figures {
	var s summary
	s.add(a, 0)
	s.add(b, 1)
	f := s.figures(s.parts)
	if united, ok := s.sketches.Estimate(); ok {
		f.distinct, f.sketch = united, s.sketches.Bytes()
	}
	return f
}
