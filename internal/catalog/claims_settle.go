package catalog

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"sync"
	"time"

	"go.uber.org/zap"

	"metastore/internal/background"
	"metastore/internal/panics"
	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// parallelClaims is how many claims a server settles at a time in one bucket or file system.
const parallelClaims = 4

// settler finishes the deletes and undoes the moves whose lease has ended. A store that hangs delays no other.
type settler struct {
	*Catalog
	running sync.WaitGroup
	turns   map[warehouse.Key]chan struct{} // by root

	mutex sync.Mutex
	// notBefore spaces out the attempts at a claim that keeps failing. It is zero during one.
	notBefore map[string]time.Time
}

// Maintain settles abandoned claims until ctx ends. It is not one of Jobs: calls wait for a claim,
// and must not also wait for a dead server's lease on the job.
func (c *Catalog) Maintain(ctx context.Context) {
	s := &settler{Catalog: c, turns: map[warehouse.Key]chan struct{}{}, notBefore: map[string]time.Time{}}
	defer s.running.Wait()
	background.Poll(ctx, c.lease/4, s.beginExpired,
		func(err error) { c.log.Error("cannot check for half-done moves and deletes", zap.Error(err)) })
}

func (s *settler) beginExpired(ctx context.Context) error {
	rows, err := s.store.Latest(ctx).ClaimOutlines()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.notBefore, func(_ string, then time.Time) bool { return !then.IsZero() && time.Now().After(then) })
	for _, row := range rows {
		if _, held := s.notBefore[row.Token]; held || row.Lease > 0 {
			continue
		}
		cl, failure := loadClaim(s.store.Latest(ctx), row.Token)
		if err = cmp.Or(err, failure); cl != nil {
			s.begin(ctx, cl)
		}
	}
	return err
}

func (s *settler) begin(ctx context.Context, cl *claim) {
	root := cl.dirs()[0].Root()
	if s.turns[root] == nil {
		s.turns[root] = make(chan struct{}, parallelClaims)
	}
	turns := s.turns[root]
	s.notBefore[cl.token] = time.Time{}
	s.running.Go(func() {
		turns <- struct{}{}
		err := s.settle(ctx, cl)
		<-turns
		var pause time.Duration
		if err != nil && !errors.Is(err, errAgain) && ctx.Err() == nil {
			s.log.Error("a half-done move or delete is not settled yet", zap.Error(err))
			pause = s.pauseAfterFailure(cl)
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.notBefore[cl.token] = time.Now().Add(pause)
	})
}

// pauseAfterFailure stays short for a move, as its table cannot be read meanwhile.
func (c *Catalog) pauseAfterFailure(cl *claim) time.Duration {
	if cl.Move != nil {
		return c.lease / 2
	}
	return min(time.Since(cl.Made)/2, 10*time.Minute)
}

func (c *Catalog) settle(ctx context.Context, cl *claim) (err error) {
	defer panics.AsError(&err)
	if err := c.takeOver(ctx, cl); err != nil {
		return err
	}
	if cl.Move != nil {
		return c.undoMove(ctx, cl)
	}
	if err := c.findTaken(ctx, cl); err != nil {
		return err
	}
	return c.deleteClaimed(ctx, cl, true)
}

// takeOver makes an expired claim this server's. It returns errAgain if another was first, or is at work on the same paths.
func (c *Catalog) takeOver(ctx context.Context, cl *claim) error {
	cl.holder = rand.Text()
	return c.confirm(ctx, cl, c.store.Write(ctx, func(tx *store.Tx) error {
		claims, err := c.standingClaims(tx)
		// The catalog does not yet show the files that a move is bringing there.
		if err != nil || cl.Move == nil && (need{forNaming, c.withAliases(cl.dirs())}).isBound(claims, cl.token) {
			return cmp.Or(err, errAgain)
		}
		cl.until.Store(time.Now().Add(c.lease).UnixMilli())
		if taken, err := tx.TakeClaim(cl.token, cl.holder, c.lease); !taken {
			return cmp.Or(err, errAgain)
		}
		return nil
	}))
}
