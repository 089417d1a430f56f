package catalog

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"go.uber.org/zap"

	"metastore/internal/store"
	"metastore/internal/warehouse"
)

type deleteMode string

const (
	deleteAll      deleteMode = "all"
	deleteContents deleteMode = "contents" // a truncation
	deleteEmpty    deleteMode = "empty"    // only directories that hold no files

	// What is left over from a move by copying.
	deleteOriginals deleteMode = "originals" // it was committed
	deleteCopies    deleteMode = "copies"    // it was not
)

// deletion is the delete of one directory.
type deletion struct {
	place
	Mode deleteMode
	// Parents is how many directories above it go too, if they are left empty.
	Parents int `json:",omitempty"`
	// Twin is the other end of the move, for originals and copies.
	Twin string `json:",omitempty"`
	// ID tells a local directory from a later one at its path.
	ID uint64 `json:",omitempty"`

	// These are for one attempt.
	taken     bool // since the drop, by another object
	postponed bool
	failure   error
}

// errPostponed keeps a claim of which only a part has been tried.
var errPostponed = errors.New("some deletes are left for later")

type spared struct{ location, reason string }

// toDelete marks the places of a table for a purge, if the call or the table asks for one.
func toDelete(t *store.Table, purge bool, places ...place) []place {
	purge = purge || parameters(t.Parameters).isTrue("auto.purge") || parameters(t.Parameters).isTrue("skip.trash")
	for i := range places {
		places[i].Purge = purge
	}
	return places
}

// permitted returns the deletions that may be done, and notes the others as spared.
func (op *operation) permitted(tx *store.Tx, mode deleteMode, exempt exempt, places []place) ([]deletion, error) {
	deletions, protected, err := op.sortOut(tx, mode, exempt, places)
	op.spared = append(op.spared, protected...)
	return deletions, err
}

// sortOut must come before the objects leave the store, as their records show who owns the directories.
func (c *Catalog) sortOut(tx *store.Tx, mode deleteMode, exempt exempt, places []place) (deletions []deletion, protected []spared, _ error) {
	if len(places) == 0 {
		return nil, nil, nil
	}
	for _, p := range places {
		if _, err := c.reach(p.Location, Refused); err != nil {
			return nil, nil, err
		}
	}
	guard, err := c.newGuard(&tx.Reader, exempt, places)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range places {
		if reason := guard.protects(p); reason != "" {
			protected = append(protected, spared{warehouse.Redact(p.Location), reason})
		} else if exempt.Parent != 0 && mode == deleteAll {
			deletions = append(deletions, deletion{place: p, Mode: mode, Parents: guard.levelsBelowParent(p)})
		} else {
			deletions = append(deletions, deletion{place: p, Mode: mode})
		}
	}
	return deletions, protected, nil
}

// deleteAfterCommit claims the directories. commit deletes them. dropped is the database or table that has gone,
// or that has lost partitions if it is parent. It is empty if readers need not wait.
func (op *operation) deleteAfterCommit(tx *store.Tx, dropped TableName, deletions []deletion, parent int64) error {
	if len(deletions) == 0 {
		return nil
	}
	for i, d := range deletions {
		if d.Mode == deleteAll && warehouse.IsLocal(d.Location) {
			deletions[i].ID, _ = warehouse.Local{}.Identify(op.ctx, d.Location) // Without one, a directory that has changed is spared.
		}
	}
	op.pending = &claim{User: op.session.User, Deletes: deletions, Parent: parent}
	if dropped != (TableName{}) {
		op.pending.holdReadersOf(dropped)
	}
	return op.addClaim(tx, op.pending)
}

func (cl *claim) holdReadersOf(dropped TableName) {
	cl.subject = subjectOf(dropped)
	if cl.Parent == 0 {
		dropped.Table = ""
	}
	cl.target = listIn(dropped)
}

func (op *operation) reportSpared() {
	for _, s := range op.spared {
		op.blockedDeletes.Add(1)
		op.log.Warn("a protected directory was not deleted", zap.String("location", s.location), zap.String("reason", s.reason))
	}
}

// finishDeletes carries out a claim that has just been committed. A drop has succeeded even if its
// files remain for a later attempt, but a truncation has not.
func (c *Catalog) finishDeletes(ctx context.Context, cl *claim) error {
	err := c.deleteClaimed(ctx, cl, false)
	if err != nil && cl.Deletes[0].Mode == deleteContents {
		return Refused.Errorf("not all files could be deleted: %v", err)
	}
	return nil
}

// findTaken prepares a late attempt. The directories may have found new users since.
// A truncation that did not finish has failed, and is left as it is.
func (c *Catalog) findTaken(ctx context.Context, cl *claim) error {
	found, err := store.Find(ctx, c.store, func(r *store.Reader) (*survey, error) { return c.takeSurvey(r, exempt{Parent: cl.Parent}, cl.places()) })
	if err != nil {
		return errors.Join(err, c.release(ctx, cl, err))
	}
	for i, d := range cl.Deletes {
		cl.Deletes[i].taken = d.Mode == deleteContents || found.sharedWith(d.place) != "" || warehouse.KeyOf(d.Location) != d.Dir
	}
	return nil
}

// deleteClaimed returns the first failure, and logs each.
func (c *Catalog) deleteClaimed(ctx context.Context, cl *claim, late bool) error {
	clearOfDoubt := time.Now().Add(c.doubt(cl))
	failure := c.holding(ctx, cl, func(ctx context.Context) error {
		err := c.deleteEach(ctx, cl, late)
		if err != nil && !late { // Nobody hears of the drop until a later attempt can tell what they then write from the old files.
			time.Sleep(time.Until(clearOfDoubt))
		}
		return err
	})
	if err := c.release(ctx, cl, failure); err != nil {
		c.log.Warn("a claim was not released and will expire", zap.Error(err))
	}
	return failure
}

// doubt returns for how long after a claim's commit new files can pass for old ones.
func (c *Catalog) doubt(cl *claim) time.Duration {
	switch {
	case cl.subject == "": // Nothing that holds files has gone.
		return 0
	case slices.ContainsFunc(cl.Deletes, func(d deletion) bool { return !warehouse.IsLocal(d.Location) }):
		return c.remoteDoubt
	default:
		return warehouse.LocalDoubt
	}
}

func (c *Catalog) deleteEach(ctx context.Context, cl *claim, late bool) error {
	limit := parallelDirectories
	if warehouse.IsLocal(cl.Deletes[0].Location) { // Of two that are nested, each delete would take the other for a new writer.
		limit = 1
	}
	for _, pruning := range []bool{false, true} { // A database's directory is empty only once its tables are gone.
		if err := warehouse.Concurrently(len(cl.Deletes), limit, func(i int) error {
			if !cl.isLive() {
				return errLostClaim
			}
			if d := &cl.Deletes[i]; pruning == (d.Mode == deleteEmpty) && !d.postponed {
				d.failure = c.deleteLogged(ctx, cl, i, late)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	for _, d := range cl.Deletes {
		if d.failure != nil || d.postponed {
			return cmp.Or(d.failure, errPostponed)
		}
	}
	return c.removeEmptyParents(ctx, cl)
}

func (c *Catalog) deleteLogged(ctx context.Context, cl *claim, i int, late bool) error {
	d := cl.Deletes[i]
	request := warehouse.Deletion{Dir: d.Location, Token: cl.token + "-" + strconv.Itoa(i), AsideOnly: d.taken, Purge: d.Purge, Dropped: cl.Made, ID: d.ID, Late: late}
	err := c.deleteOne(ctx, d, request)
	if location := zap.String("location", warehouse.Redact(d.Location)); errors.Is(err, warehouse.ErrChanged) {
		c.blockedDeletes.Add(1)
		c.log.Warn("a directory that is no longer in use has new files, which were not deleted", location)
		return nil
	} else if err != nil {
		c.failedDeletes.Add(1)
		c.log.Error("a delete failed", location, zap.Error(err))
	}
	return err
}

func (c *Catalog) deleteOne(ctx context.Context, d deletion, request warehouse.Deletion) error {
	files, err := c.reach(d.Location, Refused)
	switch {
	case err != nil:
		return err
	case d.Mode != deleteAll && d.taken:
		return nil
	case d.Mode == deleteContents:
		return files.Empty(ctx, d.Location, request.Purge)
	case d.Mode == deleteEmpty:
		return files.Prune(ctx, d.Location)
	case d.Mode == deleteOriginals:
		return files.(warehouse.Copier).DeleteOriginals(ctx, request, d.Twin)
	case d.Mode == deleteCopies:
		return files.(warehouse.Copier).DeleteCopies(ctx, request, d.Twin)
	default:
		return files.Delete(ctx, request)
	}
}

// removeEmptyParents goes up a level at a time, and asks once about a directory that many partitions shared.
func (c *Catalog) removeEmptyParents(ctx context.Context, cl *claim) error {
	var levels []map[string]bool
	for _, d := range cl.Deletes {
		for level, dir := 0, d.Location; level < d.Parents && !d.taken; level++ {
			if level == len(levels) {
				levels = append(levels, map[string]bool{})
			}
			dir = warehouse.Parent(dir)
			levels[level][dir] = true
		}
	}
	for _, level := range levels {
		dirs := slices.Collect(maps.Keys(level))
		if err := eachDirectory(len(dirs), dirs[0], func(i int) error {
			return c.warehouse.For(dirs[i]).RemoveIfEmpty(ctx, dirs[i])
		}); err != nil {
			c.log.Warn("the empty parents of dropped partitions remain", zap.Error(err))
			return err
		}
	}
	return nil
}
