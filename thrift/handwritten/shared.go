package handwritten

import (
	"context"

	"github.com/apache/thrift/lib/go/thrift"
)

// sharer is a protocol that can tell when a value repeats.
type sharer interface {
	ReadShared(decode func() (any, error)) (any, error)
}

// ReadColumns wraps the generated reader of a storage descriptor's columns. The partitions of a batch
// mostly repeat one list, which is most of their size. They then share it, so a change to one shows in all.
func ReadColumns[T any](ctx context.Context, in thrift.TProtocol, columns *[]T, read func(context.Context, thrift.TProtocol) error) error {
	protocol, shares := in.(sharer)
	if !shares {
		return read(ctx, in)
	}
	value, err := protocol.ReadShared(func() (any, error) {
		err := read(ctx, in)
		return *columns, err
	})
	*columns = value.([]T)
	return err
}
