package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// movement is the move of one directory to a path where nothing is.
type movement struct {
	From, To place
	// Copies says that the files stay at From until the commit, as the file system cannot rename.
	Copies bool `json:",omitempty"`

	source, target exempt
}

func (m *movement) same(other *movement) bool {
	return other != nil && m.From.Location == other.From.Location && m.To.Location == other.To.Location
}

func (m *movement) refusal(reason any) error {
	return InvalidOperation.Errorf("cannot move %s to %s: %v", warehouse.Redact(m.From.Location), warehouse.Redact(m.To.Location), reason)
}

// originals returns what is to be deleted once the move is committed.
func (m *movement) originals() []deletion {
	if !m.Copies {
		return nil
	}
	return []deletion{{place: m.From, Mode: deleteOriginals, Twin: m.To.Location}}
}

// plan is a change that has passed its rules against one state of the catalog.
type plan struct {
	move  *movement // if files must move first
	write func(tx *store.Tx) error
}

type planner func(r *store.Reader) (plan, error)

// commitPlan commits a plan that moves nothing.
func (op *operation) commitPlan(makePlan planner) error {
	return op.commit(func(tx *store.Tx) error {
		p, err := makePlan(&tx.Reader)
		switch {
		case err != nil:
			return err
		case p.move != nil:
			return errAgain
		default:
			return p.write(tx)
		}
	})
}

// moveAndCommit claims the paths, moves the files, and then commits the plan and the claim's end together.
// Until then the catalog points at the old place, so whatever goes wrong, the remedy is to move them back.
// Where a move is a copy, the originals are deleted after the commit, or else the copies.
func (op *operation) moveAndCommit(makePlan planner) error {
	first, err := store.Find(op.ctx, op.store, makePlan)
	if err != nil {
		return err
	}
	if first.move == nil {
		return op.commitPlan(makePlan)
	}
	replan := func(tx *store.Tx) (plan, error) {
		p, err := makePlan(&tx.Reader)
		if err == nil && !first.move.same(p.move) {
			err = errAgain
		}
		return p, err
	}
	// Checked before the claim too: whoever undoes a claim takes what is at the target for the moved files.
	cl := &claim{User: op.session.User, Move: first.move, Parent: first.move.target.Parent}
	if err := op.checkVacant(op.ctx, first.move); err != nil {
		// What is there may be a rival's, and about to go. The rival may be this very call, sent again.
		return cmp.Or(op.commit(func(tx *store.Tx) error { return op.awaitRivals(tx, cl) }), err)
	}
	_, first.move.Copies = op.warehouse.For(first.move.From.Location).(warehouse.Copier)
	if err := op.commit(func(tx *store.Tx) error { return op.claimMove(tx, cl, replan) }); err != nil {
		return err
	}
	if err := op.moveClaimed(cl); err != nil {
		return err
	}
	err = op.commit(func(tx *store.Tx) error {
		p, err := replan(tx)
		if err != nil {
			return err
		}
		if held, err := tx.DeleteClaim(cl.token, cl.holder); !held {
			return errors.Join(err, first.move.refusal(errLostClaim))
		}
		if err := op.deleteAfterCommit(tx, first.move.originals(), first.move.source.Parent); err != nil {
			return err
		}
		return p.write(tx)
	})
	if err != nil {
		op.abandonMove(cl, errors.Is(err, store.ErrDatabase))
	}
	return err
}

func (op *operation) claimMove(tx *store.Tx, cl *claim, replan func(*store.Tx) (plan, error)) error {
	p, err := replan(tx)
	if err != nil {
		return err
	}
	move := p.move
	source, err := op.newGuard(&tx.Reader, move.source, []place{move.From})
	if err != nil {
		return err
	}
	if reason := source.protects(move.From); reason != "" {
		return move.refusal("the source is protected, as " + reason)
	}
	target, err := op.takeSurvey(&tx.Reader, move.target, []place{move.To})
	if err != nil {
		return err
	}
	if reason := target.sharedWith(move.To); reason != "" {
		return move.refusal("the target is taken, as " + reason)
	}
	return op.addClaim(tx, cl)
}

// checkVacant checks that the target can be reached from the source, and that nothing is there.
func (c *Catalog) checkVacant(ctx context.Context, move *movement) error {
	files, err := c.reach(move.From.Location, InvalidOperation)
	if err != nil {
		return err
	}
	if !slices.Contains(c.warehouse.Aliases(move.From.Dir.Root()), move.To.Dir.Root()) {
		return move.refusal("they are on different file systems")
	}
	taken, err := files.Exists(ctx, move.To.Location)
	switch {
	case err != nil:
		return move.refusal(cause(err))
	case taken:
		return move.refusal("the target already exists")
	default:
		return nil
	}
}

// moveClaimed moves the files. If it fails, it ends the claim or leaves it to be undone.
func (op *operation) moveClaimed(cl *claim) error {
	var begun bool
	err := op.holding(op.ctx, cl, func(ctx context.Context) (err error) {
		begun, err = op.moveFiles(ctx, cl.Move)
		return err
	})
	switch {
	case err == nil:
		return nil
	case begun:
		op.abandonMove(cl, false)
		return err
	default:
		return errors.Join(err, op.release(op.ctx, cl, nil))
	}
}

// moveFiles also reports whether any of the files may be at the target.
func (op *operation) moveFiles(ctx context.Context, move *movement) (begun bool, _ error) {
	if err := op.checkVacant(ctx, move); err != nil {
		return false, err
	}
	files := op.warehouse.For(move.From.Location)
	present, err := files.Exists(ctx, move.From.Location)
	if err != nil {
		return false, move.refusal(cause(err))
	}
	if !present { // An empty directory in its place would hide that the data is missing.
		return false, nil
	}
	made, err := files.MakeDir(ctx, warehouse.Parent(move.To.Location))
	if op.made = append(op.made, made...); err != nil {
		return false, move.refusal(cause(err))
	}
	if err = files.Move(ctx, move.From.Location, move.To.Location); err == nil {
		return true, nil
	}
	stayed, _ := files.Exists(ctx, move.From.Location) // A remote rename may have happened and lost its reply.
	return move.Copies || !stayed, move.refusal(cause(err))
}

// abandonMove follows a move or a commit that reported failure. After a failure of the database
// the commit may have happened all the same, and then the claim is gone.
func (op *operation) abandonMove(cl *claim, mayHaveCommitted bool) {
	ctx := context.WithoutCancel(op.ctx)
	held, err := op.setLease(ctx, cl, op.lease)
	if !held && err == nil && !mayHaveCommitted {
		held, err = op.reclaim(ctx, cl)
	}
	if held {
		cl.until.Store(time.Now().Add(op.lease).UnixMilli())
		err = op.undoMove(ctx, cl)
	}
	if err != nil {
		op.log.Error("a move was not undone", zap.String("files", warehouse.Redact(cl.Move.To.Location)),
			zap.String("expected", warehouse.Redact(cl.Move.From.Location)), zap.Error(err))
	}
}

// reclaim is for a server that stalled, and may have moved the files after another had settled its claim.
func (c *Catalog) reclaim(ctx context.Context, cl *claim) (held bool, err error) {
	err = c.write(ctx, func(_ *operation, tx *store.Tx) error {
		target, err := c.takeSurvey(&tx.Reader, exempt{}, []place{cl.Move.To})
		if held = err == nil && target.pointingInto(cl.Move.To) == nil; !held {
			return err
		}
		return c.addClaim(tx, cl)
	})
	return held && err == nil, err
}

// undoMove brings the files of a claim back, if they have moved.
func (c *Catalog) undoMove(ctx context.Context, cl *claim) error {
	if cl.Move.Copies {
		return c.discardCopies(ctx, cl)
	}
	failure := c.holding(ctx, cl, func(ctx context.Context) error { return c.moveBack(ctx, cl.Move) })
	if failure != nil {
		failure = fmt.Errorf("moving %s back to %s: %w", warehouse.Redact(cl.Move.To.Location), warehouse.Redact(cl.Move.From.Location), failure)
	}
	return errors.Join(failure, c.release(ctx, cl, failure))
}

// discardCopies turns a move into a delete. The source is whole, and need not wait for a store that refuses deletes.
func (c *Catalog) discardCopies(ctx context.Context, move *claim) error {
	copies := &claim{User: move.User, Parent: move.Parent, Deletes: []deletion{{place: move.Move.To, Mode: deleteCopies, Twin: move.Move.From.Location}}}
	return c.write(ctx, func(op *operation, tx *store.Tx) error {
		if held, err := tx.DeleteClaim(move.token, move.holder); !held {
			return err
		}
		op.pending = copies
		return op.addClaim(tx, copies)
	})
}

func (c *Catalog) moveBack(ctx context.Context, move *movement) error {
	from, to := move.From.Location, move.To.Location
	files, err := c.reach(from, Refused)
	if err != nil {
		return err
	}
	if moved, err := files.Exists(ctx, to); !moved {
		return err
	}
	// A waiting call may have made directories at the old place.
	if err := files.Prune(ctx, from); err != nil {
		return err
	}
	occupied, err := files.Exists(ctx, from)
	switch {
	case err != nil:
		return err
	case occupied:
		return errors.New("both hold files, and neither is touched; merge the first into the second by hand, and remove it")
	}
	if _, err := files.MakeDir(ctx, warehouse.Parent(from)); err != nil {
		return err
	}
	return files.Move(ctx, to, from)
}
