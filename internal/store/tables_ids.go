package store

// TablesByID returns those that have not been dropped, as Table does.
func (r *Reader) TablesByID(ids ...int64) (tables []*Table, _ error) {
	var body []byte
	err := forBatches(r, "id", ids, func(in query) error {
		return r.scan(sqlf("SELECT body FROM ms_tables WHERE dropped = 0").and(in).then("ORDER BY id"), func() error {
			t, err := decodeTable(body)
			tables = append(tables, t)
			return err
		}, &body)
	})
	return tables, err
}
