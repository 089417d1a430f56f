package rpc

import (
	"context"
	"runtime/debug"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"metastore/internal/config"
	"metastore/internal/wire"
)

const (
	maxElements = 1_000_000
	// A call is small, medium or large by the memory that it takes once it is decoded.
	smallCall, mediumCall = 256 << 10, 4 << 20
	mediumLane            = 32 << 20
	// copies is how many times that memory a large call is given, as its objects are encoded again for rows and events.
	copies = 4
)

func limitsOf(settings config.Values) wire.Limits {
	memory := settings.Size(config.CallMemory)
	if _, given := settings.Lookup(config.CallMemory); !given {
		memory = min(memory, int(debug.SetMemoryLimit(-1)/4*3))
	}
	return wire.Limits{Size: settings.Size(config.MaxMessageSize), Elements: maxElements, Memory: memory}
}

// lanes bounds the memory of running calls. Small ones never wait, and the others only for their like, in order of arrival.
type lanes struct {
	medium, large *semaphore.Weighted
	largeLane     int
}

func newLanes(memory int) lanes {
	return lanes{semaphore.NewWeighted(mediumLane), semaphore.NewWeighted(int64(memory)), memory}
}

// enter waits for the turn of a call that takes this much memory. It fails only if ctx ends.
func (l lanes) enter(ctx context.Context, memory int, waiting prometheus.Gauge) (leave func(), _ error) {
	if memory <= smallCall {
		return func() {}, nil
	}
	lane, share := l.medium, int64(memory)
	if memory > mediumCall {
		lane, share = l.large, int64(min(copies*memory, l.largeLane))
	}
	waiting.Inc()
	defer waiting.Dec()
	return func() { lane.Release(share) }, lane.Acquire(ctx, share)
}
