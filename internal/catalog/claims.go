package catalog

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// claim is a move or some deletes, recorded before the work starts. While its lease runs, calls
// that name one of its paths wait. After that, any server finishes or undoes it.
type claim struct {
	token, holder string
	until         atomic.Int64 // in milliseconds on this server's clock; the lease does not end before
	// subject and target name the tables, or the database, that are not reported missing meanwhile.
	// The target of a delete is the list that has lost an entry.
	subject, target string

	Made time.Time
	User string    `json:",omitempty"` // in whose name the work is done
	Move *movement `json:",omitempty"`

	Deletes []deletion `json:",omitempty"`
	// Parent is the id of the table that stays around the directories, if they are partitions.
	Parent int64 `json:",omitempty"`
}

var errLostClaim = errors.New("the server lost its claim on the directory")

func (cl *claim) remaining() time.Duration { return time.Until(time.UnixMilli(cl.until.Load())) }

func (cl *claim) isLive() bool { return cl.remaining() > 0 }

// subjectOf takes an empty table name for the whole database.
func subjectOf(name TableName) string { return databaseItem(name.DatabaseName) + "." + name.Table }

func decodeClaim(row store.Claim) (*claim, error) {
	cl := &claim{token: row.Token, holder: row.Holder, subject: row.Subject, target: row.Target}
	err := json.Unmarshal(row.Body, cl)
	if err == nil && cl.Move == nil && len(cl.Deletes) == 0 {
		err = errors.New("the claim " + row.Token + " names no directory")
	}
	return cl, err
}

// loadClaim returns nil if the claim has ended. It dates the claim by this server's clock. The maker's
// stamp is the more exact, and stands unless the database shows that the two clocks differ.
func loadClaim(r *store.Reader, token string) (*claim, error) {
	asked := time.Now()
	row, err := r.Claim(token)
	if row.Token == "" {
		return nil, err
	}
	earliest, latest := asked.Add(-row.Age), time.Now().Add(-row.Age)
	cl, err := decodeClaim(row)
	if err != nil {
		return nil, err
	}
	if cl.Made.Before(earliest.Add(-time.Second)) || cl.Made.After(latest.Add(time.Second)) {
		cl.Made = earliest
	}
	return cl, nil
}

func (cl *claim) places() []place {
	if cl.Move != nil {
		return []place{cl.Move.From, cl.Move.To}
	}
	places := make([]place, len(cl.Deletes))
	for i, d := range cl.Deletes {
		places[i] = d.place
	}
	return places
}

// addClaim records a claim for this server, unless another claim is in its way.
func (op *operation) addClaim(tx *store.Tx, cl *claim) error {
	if err := op.awaitRivals(tx, cl); err != nil {
		return err
	}
	return op.recordClaim(tx, cl)
}

// recordClaim is addClaim for paths that this server has claimed already.
func (c *Catalog) recordClaim(tx *store.Tx, cl *claim) error {
	cl.token, cl.holder, cl.Made = rand.Text(), rand.Text(), time.Now()
	body, err := json.Marshal(cl)
	if err != nil {
		return err
	}
	cl.until.Store(cl.Made.Add(c.lease).UnixMilli())
	row := store.Claim{Token: cl.token, Holder: cl.holder, Lease: c.lease, IsMove: cl.Move != nil, Subject: cl.subject, Target: cl.target, Body: body}
	if err := tx.AddClaim(row); err != nil {
		return err
	}
	return cl.countMove(tx, 1)
}

// endClaim reports false if the claim is gone or another server has taken it over.
func endClaim(tx *store.Tx, cl *claim) (held bool, err error) {
	if held, err = tx.DeleteClaim(cl.token, cl.holder); !held {
		return false, err
	}
	return true, cl.countMove(tx, -1)
}

// countMove marks a table in its own row, where readers see it at no cost. A copy leaves the table whole.
func (cl *claim) countMove(tx *store.Tx, change int) error {
	if cl.Move == nil || cl.Move.Copies {
		return nil
	}
	return tx.CountMoves(cl.Move.TableID, change)
}

// setLease returns when the lease ends at the earliest. It is zero if the claim is gone or another server has taken it over.
func (c *Catalog) setLease(ctx context.Context, cl *claim, length time.Duration) (until time.Time, _ error) {
	var held bool
	err := c.store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) (err error) {
		until = time.Now().Add(length)
		held, err = tx.SetLease(cl.token, cl.holder, length)
		return err
	})
	if !held || err != nil {
		return time.Time{}, err
	}
	return until, nil
}

// regain gives a claim a new lease if it is still this server's. As writes are serial, the answer
// allows for an earlier commit that has not been confirmed, however late that lands.
func (c *Catalog) regain(ctx context.Context, cl *claim) (held bool, _ error) {
	until, err := c.setLease(ctx, cl, c.lease)
	if held = !until.IsZero(); held {
		cl.until.Store(until.UnixMilli())
	}
	return held, err
}

// confirm takes the error of a write that was to give this server a claim, if any. The claim shows whether it was committed.
func (c *Catalog) confirm(ctx context.Context, cl *claim, err error) error {
	if cl != nil && errors.Is(err, store.ErrUnknownOutcome) {
		if held, _ := c.regain(ctx, cl); held {
			return nil
		}
	}
	return err
}

// leaseContext ends with a lease. Err reads the clock, as a process that was stopped may go on before its timers fire.
type leaseContext struct {
	context.Context
	claim  *claim
	cancel context.CancelCauseFunc
}

func (l leaseContext) Err() error {
	if !l.claim.isLive() {
		l.cancel(errLostClaim)
	}
	return l.Context.Err()
}

// holding runs work while it renews the lease. The work outlasts the call that began it,
// as stopping half-way helps nobody, but not the lease, after which the paths may be someone else's.
func (c *Catalog) holding(ctx context.Context, cl *claim, work func(context.Context) error) error {
	leased, cancel := context.WithCancelCause(warehouse.WithUser(context.WithoutCancel(ctx), cl.User))
	defer cancel(nil)
	lapse := time.AfterFunc(cl.remaining(), func() { cancel(errLostClaim) })
	defer lapse.Stop()
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-done:
				return
			case <-time.After(c.lease / 4):
				c.renew(ctx, cl)
				lapse.Reset(cl.remaining())
			}
		}
	}()
	defer func() { close(done); <-stopped }()
	return work(leaseContext{leased, cl, cancel})
}

// renew never revives a lease that has lapsed, as the work has been told to stop.
func (c *Catalog) renew(ctx context.Context, cl *claim) {
	if !cl.isLive() {
		return
	}
	if until, _ := c.setLease(ctx, cl, c.lease); !until.IsZero() && cl.isLive() { // After a failure there is time for another try.
		cl.until.Store(until.UnixMilli())
	}
}

// release ends this server's work on a claim. After a failure, the claim stays for a later attempt,
// and a delete no longer binds.
func (c *Catalog) release(ctx context.Context, cl *claim, failure error) error {
	if failure != nil {
		_, err := c.setLease(ctx, cl, -c.lease)
		return err
	}
	return c.store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		if cl.Move == nil {
			return tx.ReleaseClaim(cl.token, cl.holder)
		}
		_, err := endClaim(tx, cl)
		return err
	})
}
