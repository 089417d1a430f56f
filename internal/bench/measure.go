package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"time"
)

const (
	rounds, slowRounds = 5, 3
	// A warm-up has so many rounds, unless so many in a row gain less than 3%.
	warmRounds, steadyRounds = 30, 4
	// The first operations get their whole warm-up: a cold JVM gains in fits and starts.
	coldOperations = 2
	// Of the replies to a read that have the size of the last checked one, one in so many is checked too.
	checkEvery = 50
)

// measure warms the servers up, then times op on each in turn.
func measure(ctx context.Context, op operation, servers []*server) ([]result, error) {
	results := make([]result, len(servers))
	count := rounds
	if op.slow {
		count = slowRounds
	}
	for round := -1; round < count; round++ {
		for i, s := range servers {
			if results[i].missing != "" {
				continue
			}
			var times []time.Duration
			var err error
			if round < 0 {
				err = s.warmUp(ctx, op)
			} else {
				times, err = s.round(ctx, op, round, s.Time/rounds)
			}
			if round < 0 && op.optional && (refused(err) || errors.Is(err, errNoEvents)) {
				results[i].missing = err.Error()
			} else if err != nil {
				return nil, fmt.Errorf("%s, on %s: %w", s.title(op), s.uri, err)
			}
			results[i].times = append(results[i].times, times...)
		}
	}
	return results, nil
}

// warmUp runs op until it has stopped getting faster, which takes a JVM a while.
func (s *server) warmUp(ctx context.Context, op operation) error {
	if err := s.reconnect(); err != nil || op.slow {
		return err
	}
	if !op.floor {
		s.warmUps++
	}
	cold := !op.floor && s.warmUps <= coldOperations
	start, best, improved := time.Now(), time.Duration(math.MaxInt64), 0
	for round := range warmRounds {
		times, err := s.round(ctx, op, rounds+round, s.WarmUp/warmRounds)
		if err != nil {
			return err
		}
		if median := percentile(times, 50); median < best-best/30 {
			best, improved = median, round
		}
		if time.Since(start) >= s.WarmUp || !cold && round-improved == steadyRounds {
			break
		}
	}
	return nil
}

// round runs op for that long, and at least once. The seed decides which objects it picks.
func (s *server) round(ctx context.Context, op operation, seed int, length time.Duration) (times []time.Duration, _ error) {
	s.random = rand.New(rand.NewPCG(uint64(seed), 0))
	if s.dropped {
		if err := s.reload(ctx); err != nil {
			return nil, err
		}
	}
	runtime.GC()
	for start := time.Now(); len(times) == 0 || len(times) != op.most && time.Since(start) < length; {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if len(times)%checkEvery == 0 {
			s.skimSize = 0
		}
		s.waited = 0
		if err := op.run(s); err != nil && !errors.Is(err, errSkimmed) {
			return nil, err
		}
		if op.skim {
			s.skimSize = s.size
		}
		times = append(times, s.waited)
	}
	return times, nil
}
