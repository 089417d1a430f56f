package store

// UnsafeSettings returns those of the database with which its crash can lose commits, and that a connection cannot override.
func (r *Reader) UnsafeSettings() ([]string, error) {
	if r.dialect.unsafeSettings == "" {
		return nil, nil
	}
	return values[string](r, sqlf(r.dialect.unsafeSettings))
}
