package catalog

import (
	"cmp"
	"errors"
	"slices"

	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// A change that meets a claim on one of its paths waits for it. If that is a delete which has failed, the change first tries it again.

// purpose is what a change is about to do with some directories.
type purpose int

const (
	forNaming purpose = iota // to point an object at them
	forMoving
	forDeleting
)

// need is the directories of a change.
type need struct {
	purpose purpose
	dirs    []warehouse.Key // sorted, with their aliases
}

func (c *Catalog) needOf(purpose purpose, locations ...string) need {
	dirs := make([]warehouse.Key, len(locations))
	for i, location := range locations {
		dirs[i] = warehouse.KeyOf(location)
	}
	return need{purpose, c.withAliases(dirs)}
}

func (cl *claim) purpose() purpose {
	if cl.Move != nil {
		return forMoving
	}
	return forDeleting
}

func (cl *claim) dirs() (dirs []warehouse.Key) {
	for _, p := range cl.places() {
		dirs = append(dirs, p.Dir)
	}
	return dirs
}

// withAliases returns the directories under all their names, sorted.
func (c *Catalog) withAliases(dirs []warehouse.Key) (all []warehouse.Key) {
	for _, dir := range dirs {
		all = append(all, c.warehouse.Aliases(dir)...)
	}
	slices.Sort(all)
	return all
}

// overlaps reports whether dir is at, inside or above one of the others.
func overlaps(sorted []warehouse.Key, dir warehouse.Key) bool {
	return holdsAny(dir, sorted) || slices.ContainsFunc(dir.Ancestors(), func(ancestor warehouse.Key) bool {
		_, found := slices.BinarySearch(sorted, ancestor)
		return found
	})
}

func holdsAny(dir warehouse.Key, sorted []warehouse.Key) bool {
	next, _ := slices.BinarySearch(sorted, dir)
	return next < len(sorted) && dir.Holds(sorted[next])
}

// anyOverlap takes two sorted lists.
func anyOverlap(few, many []warehouse.Key) bool {
	if len(few) > len(many) {
		few, many = many, few
	}
	return slices.ContainsFunc(few, func(dir warehouse.Key) bool { return overlaps(many, dir) })
}

// footprint is the sorted directories of a claim.
type footprint struct {
	dirs []warehouse.Key
	// twins hold the files by which originals or copies are known, and must stay until those are deleted.
	twins []warehouse.Key
}

func footprintOf(dirs []warehouse.Key, deletes ...deletion) footprint {
	f := footprint{dirs: dirs}
	for _, d := range deletes {
		if d.Twin != "" {
			f.twins = append(f.twins, warehouse.KeyOf(d.Twin))
		}
	}
	slices.Sort(f.dirs)
	slices.Sort(f.twins)
	return f
}

func (n need) meets(f footprint) bool {
	return anyOverlap(n.dirs, f.dirs) || n.purpose != forNaming && anyOverlap(n.dirs, f.twins)
}

// inherits reports whether the change would give an object what is left in a directory.
func (n need) inherits(dir warehouse.Key) bool {
	return n.purpose == forNaming && holdsAny(dir, n.dirs) || n.purpose == forMoving && overlaps(n.dirs, dir)
}

// standingClaim is a claim as other changes see it.
type standingClaim struct {
	footprint
	token string
	binds bool
}

// binds is false for a delete that has failed. That of a dead server binds for one more lease, in which it is settled.
func (c *Catalog) binds(row store.Claim) bool { return row.IsMove || row.Lease > -c.lease }

// standingClaims decodes each claim only once, as it can name a whole table's partitions and never changes.
func (c *Catalog) standingClaims(tx *store.Tx) ([]standingClaim, error) {
	rows, err := tx.ClaimOutlines()
	if err != nil {
		return nil, err
	}
	claims, footprints := make([]standingClaim, len(rows)), make(map[string]footprint, len(rows))
	for i, row := range rows {
		f, known := c.footprints[row.Token]
		if !known {
			cl, err := loadClaim(&tx.Reader, row.Token)
			if cl == nil {
				return nil, err
			}
			f = footprintOf(cl.dirs(), cl.Deletes...)
		}
		claims[i], footprints[row.Token] = standingClaim{f, row.Token, c.binds(row)}, f
	}
	c.footprints = footprints
	return claims, nil
}

// isBound reports whether one of the claims, other than own, must be waited for.
func (n need) isBound(claims []standingClaim, own string) bool {
	return slices.ContainsFunc(claims, func(cl standingClaim) bool { return cl.binds && cl.token != own && n.meets(cl.footprint) })
}

// leftoverError is errAgain for a change that has met failed deletes.
type leftoverError struct {
	tokens []string
	need   need
}

func (*leftoverError) Error() string { return errAgain.Error() }
func (*leftoverError) Unwrap() error { return errAgain }

// awaitClaims returns errAgain if an object cannot be pointed at these locations yet.
func (op *operation) awaitClaims(tx *store.Tx, locations ...string) error {
	if len(locations) == 0 {
		return nil
	}
	return op.await(tx, func() need { return op.needOf(forNaming, locations...) })
}

// awaitRivals is awaitClaims for the paths of a new claim.
func (op *operation) awaitRivals(tx *store.Tx, cl *claim) error {
	return op.await(tx, func() need { return need{cl.purpose(), op.withAliases(cl.dirs())} })
}

// await works out the need only if there are claims, as that reads links.
func (op *operation) await(tx *store.Tx, workOut func() need) error {
	claims, err := op.standingClaims(tx)
	if len(claims) == 0 {
		return err
	}
	n := workOut()
	if n.isBound(claims, "") {
		return errAgain
	}
	var met []string
	for _, cl := range claims {
		if n.purpose == forDeleting { // It takes what is left along.
			cl.dirs = nil
		}
		if !op.retried[cl.token] && n.meets(cl.footprint) {
			met = append(met, cl.token)
		}
	}
	if met == nil {
		return nil
	}
	return &leftoverError{met, n}
}

// clearLeftovers returns errAgain unless the change is refused.
func (op *operation) clearLeftovers(met *leftoverError) error {
	return cmp.Or(forAll(met.tokens, nil, func(token string) error { return op.clearLeftover(token, met.need) }), errAgain)
}

// clearLeftover makes another attempt at those deletes of a claim that are in a change's way.
func (op *operation) clearLeftover(token string, n need) error {
	cl, err := loadClaim(op.store.Latest(op.ctx), token)
	if cl == nil {
		return err
	}
	for i, d := range cl.Deletes {
		cl.Deletes[i].postponed = !n.meets(footprintOf([]warehouse.Key{d.Dir}, d))
	}
	if err := inOrder(func() error { return op.takeOver(op.ctx, cl) }, func() error { return op.findTaken(op.ctx, cl) }); err != nil {
		return err
	}
	if failure := op.deleteClaimed(op.ctx, cl, true); failure != nil && !cl.isLive() {
		return errAgain
	}
	for _, d := range cl.Deletes {
		if d.failure != nil && n.inherits(d.Dir) && op.mayHoldOldData(d) {
			return Refused.Errorf("%s holds files that an earlier drop or rename failed to delete; remove them, or use another location: %v",
				warehouse.Redact(d.Location), cause(d.failure))
		}
	}
	op.retried[token] = true
	return nil
}

// mayHoldOldData is false if a failed delete has left nothing that an engine would read, such as only a marker.
func (op *operation) mayHoldOldData(d deletion) bool {
	if d.Mode == deleteEmpty || errors.Is(d.failure, warehouse.ErrSetAside) {
		return false
	}
	left := op.look(d.Location, true).contents
	return left == nil || left.Files > 0 || !left.Complete
}
