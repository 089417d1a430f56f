package rpc

import (
	"context"
	"regexp"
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
	const advice = "; send smaller batches, or raise "
	return wire.Limits{
		Size: settings.Size(config.MaxMessageSize), Elements: maxElements, Memory: memory,
		SizeAdvice: advice + config.MaxMessageSize.Name, MemoryAdvice: advice + config.CallMemory.Name + " and the server's memory",
	}
}

// withConditions matches the methods that take filters or serialized expressions.
var withConditions = regexp.MustCompile(`_by_(filter|expr)|^(drop_partitions_req|get_partition_names_req|get_partition_values|get_partitions_with_specs)$`)

// memory returns what a call of the method takes. A condition grows far beyond its text when it is parsed, up to the limit on literals.
func (e endpoint) memory(footprint wire.Footprint) int {
	const growth, most = 32, 20 << 20
	if !e.parses {
		return footprint.Memory
	}
	return footprint.Memory + min(growth*footprint.Size(), most)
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
