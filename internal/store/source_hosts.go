package store

import (
	"database/sql/driver"
	"errors"
	"sync/atomic"
)

// rotation tries a URL's hosts from the one that took the last connection. Otherwise a former primary
// that stays silent would cost every new connection its whole timeout.
type rotation struct{ last atomic.Int64 }

func (r *rotation) connect(hosts int, connectTo func(host int) (driver.Conn, error)) (driver.Conn, error) {
	var failures []error
	for i, first := 0, int(r.last.Load()); i < hosts; i++ {
		host := (first + i) % hosts
		conn, err := connectTo(host)
		if err == nil {
			r.last.Store(int64(host))
			return conn, nil
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(failures...)
}
