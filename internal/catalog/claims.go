package catalog

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// claim is a move or some deletes, recorded before the work starts. While its lease runs, calls
// that name one of its paths wait. After that, any server finishes or undoes it.
type claim struct {
	token, holder string
	until         atomic.Int64 // the end of the lease as far as this server knows, in milliseconds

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

func decodeClaim(row store.Claim) (*claim, error) {
	cl := &claim{token: row.Token, holder: row.Holder}
	return cl, json.Unmarshal(row.Body, cl)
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
func (c *Catalog) addClaim(tx *store.Tx, cl *claim) error {
	if err := c.awaitRivals(tx, cl); err != nil {
		return err
	}
	cl.token, cl.holder, cl.Made = rand.Text(), rand.Text(), time.Now()
	body, err := json.Marshal(cl)
	if err != nil {
		return err
	}
	cl.until.Store(cl.Made.Add(c.lease).UnixMilli())
	return tx.AddClaim(store.Claim{Token: cl.token, Holder: cl.holder, LeaseUntil: cl.until.Load(), IsMove: cl.Move != nil, Body: body})
}

// awaitClaims returns errAgain if a location is at, inside or above a claimed directory.
func (c *Catalog) awaitClaims(tx *store.Tx, locations ...string) error {
	return c.awaitClaimsBut(tx, "", locations)
}

// awaitRivals is awaitClaims for the paths of a claim, which may itself be recorded.
func (c *Catalog) awaitRivals(tx *store.Tx, cl *claim) error {
	var locations []string
	for _, p := range cl.places() {
		locations = append(locations, p.Location)
	}
	return c.awaitClaimsBut(tx, cl.token, locations)
}

func (c *Catalog) awaitClaimsBut(tx *store.Tx, own string, locations []string) error {
	if len(locations) == 0 {
		return nil
	}
	claims, err := c.bindingClaims(tx)
	if len(claims) == 0 {
		return err
	}
	for _, location := range locations {
		for _, dir := range c.warehouse.Aliases(warehouse.KeyOf(location)) {
			for token, claimed := range claims {
				if token != own && overlaps(claimed, dir) {
					return errAgain
				}
			}
		}
	}
	return nil
}

func overlaps(sorted []warehouse.Key, dir warehouse.Key) bool {
	next, _ := slices.BinarySearch(sorted, dir)
	return next < len(sorted) && dir.Holds(sorted[next]) || slices.ContainsFunc(dir.Ancestors(), func(ancestor warehouse.Key) bool {
		_, found := slices.BinarySearch(sorted, ancestor)
		return found
	})
}

// bindingClaims returns the sorted directories of the claims that must be waited for, by token.
// A dead server's delete binds for one more lease, so that it is finished before a new table can inherit the files.
// A claim can name a whole table's partitions and never changes, so each is decoded only once.
func (c *Catalog) bindingClaims(tx *store.Tx) (map[string][]warehouse.Key, error) {
	tokens, err := tx.BindingClaims(time.Now().Add(-c.lease))
	binding := make(map[string][]warehouse.Key, len(tokens))
	for i := 0; i < len(tokens) && err == nil; i++ {
		if binding[tokens[i]] = c.claimed[tokens[i]]; binding[tokens[i]] == nil {
			binding[tokens[i]], err = claimedDirs(tx, tokens[i])
		}
	}
	if err != nil {
		return nil, err
	}
	c.claimed = binding
	return binding, nil
}

func claimedDirs(tx *store.Tx, token string) ([]warehouse.Key, error) {
	row, err := tx.Claim(token)
	if err != nil {
		return nil, err
	}
	return dirsOf(row)
}

// dirsOf returns the sorted directories of claims.
func dirsOf(rows ...store.Claim) (dirs []warehouse.Key, _ error) {
	for _, row := range rows {
		cl, err := decodeClaim(row)
		if err != nil {
			return nil, err
		}
		for _, p := range cl.places() {
			dirs = append(dirs, p.Dir)
		}
	}
	slices.Sort(dirs)
	return dirs, nil
}

// setLease reports false if the claim is gone or another server has taken it over.
func (c *Catalog) setLease(ctx context.Context, cl *claim, length time.Duration) (held bool, err error) {
	err = c.store.Write(ctx, func(tx *store.Tx) (err error) {
		held, err = tx.SetLease(cl.token, cl.holder, time.Now().Add(length))
		return err
	})
	return held && err == nil, err
}

// holding runs work while it renews the lease. The work outlasts the call that began it,
// as stopping half-way helps nobody, but not the lease, after which the paths may be someone else's.
func (c *Catalog) holding(ctx context.Context, cl *claim, work func(context.Context) error) error {
	ctx = context.WithoutCancel(ctx)
	leased, cancel := context.WithCancelCause(warehouse.WithUser(ctx, cl.User))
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
	return work(leased)
}

// renew never revives a lease that has lapsed, as others may have taken the paths in the gap.
func (c *Catalog) renew(ctx context.Context, cl *claim) {
	if !cl.isLive() {
		return
	}
	until := time.Now().Add(c.lease)
	if held, _ := c.setLease(ctx, cl, c.lease); held && cl.isLive() { // After a failure there is time for another try.
		cl.until.Store(until.UnixMilli())
	}
}

// release ends this server's work on a claim. After a failure, the claim stays for a later attempt,
// and a delete holds up nobody until then.
func (c *Catalog) release(ctx context.Context, cl *claim, failure error) error {
	ctx = context.WithoutCancel(ctx)
	if failure != nil {
		_, err := c.setLease(ctx, cl, -c.lease)
		return err
	}
	return c.store.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.DeleteClaim(cl.token, cl.holder)
		return err
	})
}
