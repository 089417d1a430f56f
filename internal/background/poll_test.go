package background

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachOutageIsReportedOnceAndAStopIsNot(t *testing.T) {
	first, second := errors.New("first"), errors.New("second")
	results := []error{first, first, first, nil, second, second, nil, context.Canceled}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var reported []error
	Poll(ctx, 0, func(context.Context) error {
		err := results[0]
		if results = results[1:]; len(results) == 0 {
			stop()
		}
		return err
	}, func(err error) { reported = append(reported, err) })
	assert.Equal(t, []error{first, second}, reported)
}
