package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// movement is the move of one directory to a path where nothing is.
type movement struct {
	From, To place
	// Copies says that the files stay at From until the commit, as the file system cannot rename.
	Copies bool `json:",omitempty"`
	// ID is that of the directory, or 0 if it is missing.
	ID uint64
	// TableID is the table that the files belong to until the commit.
	TableID int64

	source, target     exempt
	fromTable, toTable TableName
}

func newMovement(before, after *store.Table, from place, to string, source, target exempt) *movement {
	return &movement{From: from, To: placeOf(to), TableID: before.GetID(), source: source, target: target, fromTable: before.Name(), toTable: after.Name()}
}

func (m *movement) claimFor(user string) *claim {
	return &claim{subject: subjectOf(m.fromTable), target: subjectOf(m.toTable), User: user, Move: m, Parent: m.target.Parent}
}

func (m *movement) same(other *movement) bool {
	return other != nil && m.TableID == other.TableID && m.From.Location == other.From.Location && m.To.Location == other.To.Location
}

func (m *movement) refusal(reason any) error {
	return InvalidOperation.Errorf("cannot move %s to %s: %v", warehouse.Redact(m.From.Location), warehouse.Redact(m.To.Location), reason)
}

// plan is a change that has passed its rules against one state of the catalog.
type plan struct {
	move  *movement // if files must move first
	write func(tx *store.Tx) error
}

type planner func(r *store.Reader) (plan, error)

// commitPlan commits a plan that moves nothing.
func (op *operation) commitPlan(makePlan planner, hints ...store.Hint) error {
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
	}, hints...)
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
	cl := first.move.claimFor(op.session.User)
	if err := op.prepareMove(first.move); err != nil {
		// What is there may be a rival's, and about to go. The rival may be this very call, sent again.
		return cmp.Or(op.commit(func(tx *store.Tx) error { return op.awaitRivals(tx, cl) }), err)
	}
	if err := op.confirm(op.ctx, cl, op.commit(func(tx *store.Tx) error { return op.claimMove(tx, cl, replan) })); err != nil {
		return err
	}
	op.ctx = context.WithoutCancel(op.ctx) // A client that gives up on a long move would otherwise never get it done.
	if err := op.moveClaimed(cl); err != nil {
		return err
	}
	if err = op.commit(func(tx *store.Tx) error { return op.commitMove(tx, cl, replan) }); err != nil {
		op.abandonMove(cl, errors.Is(err, store.ErrUnknownOutcome))
	}
	return err
}

// prepareMove notes what an undo must know. It checks the target early, as no claim should cover files that are not the table's.
func (op *operation) prepareMove(move *movement) error {
	if err := op.checkVacant(op.ctx, move); err != nil {
		return err
	}
	files := op.warehouse.For(move.From.Location)
	_, move.Copies = files.(warehouse.Copier)
	var err error
	if move.ID, err = files.Identify(op.ctx, move.From.Location); err != nil {
		return move.refusal(cause(err))
	}
	return nil
}

func (op *operation) commitMove(tx *store.Tx, cl *claim, replan func(*store.Tx) (plan, error)) error {
	p, err := replan(tx)
	if err != nil {
		return err
	}
	if held, err := endClaim(tx, cl); !held || err != nil {
		return cmp.Or(err, cl.Move.refusal(errLostClaim))
	}
	if err := p.write(tx); err != nil || !cl.Move.Copies {
		return err
	}
	originals := deletion{place: cl.Move.From, Mode: deleteOriginals, Twin: cl.Move.To.Location}
	op.pending = &claim{subject: cl.subject, User: cl.User, Parent: cl.Move.source.Parent, Deletes: []deletion{originals}}
	return op.recordClaim(tx, op.pending)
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
	switch id, err := files.Identify(ctx, move.From.Location); {
	case err != nil:
		return false, move.refusal(cause(err))
	case id != move.ID:
		return false, errAgain
	case id == 0: // An empty directory in its place would hide that the data is missing.
		return false, nil
	}
	made, err := files.MakeDir(ctx, warehouse.Parent(move.To.Location))
	if op.made = append(op.made, made...); err != nil {
		return false, move.refusal(cause(err))
	}
	if err = files.Move(ctx, move.From.Location, move.To.Location); err != nil { // It may have happened and lost its reply.
		return true, move.refusal(cmp.Or(context.Cause(ctx), cause(err)))
	}
	return true, nil
}

// abandonMove follows a move or a commit that reported failure. The commit ends the claim, so whoever
// still holds that may move the files back. If the database cannot say, the claim is settled later.
func (op *operation) abandonMove(cl *claim, mayHaveCommitted bool) {
	held, err := op.regain(op.ctx, cl)
	if held {
		err = op.undoMove(op.ctx, cl)
	} else if err == nil && !mayHaveCommitted {
		err = op.undoLateMove(cl.Move)
	}
	if err != nil {
		op.log.Error("a move was not undone", zap.String("files", warehouse.Redact(cl.Move.To.Location)),
			zap.String("expected", warehouse.Redact(cl.Move.From.Location)), zap.Error(err))
	}
}

// undoLateMove is for a server that stalled, and may have moved the files after another had settled its claim.
func (op *operation) undoLateMove(move *movement) error {
	cl, unused := move.claimFor(op.session.User), false
	if id, err := op.warehouse.For(move.To.Location).Identify(op.ctx, move.To.Location); id != move.ID || id == 0 {
		return err
	}
	err := op.write(op.ctx, func(op *operation, tx *store.Tx) error {
		target, err := op.takeSurvey(&tx.Reader, exempt{}, []place{move.To})
		if unused = err == nil && target.pointingInto(move.To) == nil; !unused {
			return err
		}
		return op.addClaim(tx, cl)
	})
	if err = op.confirm(op.ctx, cl, err); err != nil || !unused {
		return err
	}
	return op.undoMove(op.ctx, cl)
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
	copies := &claim{subject: move.target, User: move.User, Parent: move.Parent, Deletes: []deletion{{place: move.Move.To, Mode: deleteCopies, Twin: move.Move.From.Location}}}
	return c.write(context.WithoutCancel(ctx), func(op *operation, tx *store.Tx) error {
		if held, err := endClaim(tx, move); !held || err != nil {
			return err
		}
		op.pending = copies
		return op.recordClaim(tx, copies)
	})
}

// moveBack merges, as a writer that knew the old location may have put files there since.
func (c *Catalog) moveBack(ctx context.Context, move *movement) error {
	from, to := move.From.Location, move.To.Location
	files, err := c.reach(from, Refused)
	if err != nil || move.ID == 0 {
		return err
	}
	if id, err := files.Identify(ctx, from); id == move.ID || err != nil { // What is at the target then is someone else's.
		return err
	}
	if moved, err := files.Exists(ctx, to); !moved {
		return err
	}
	// A waiting call may have made directories at the old place. Without them, the directory keeps its owner and permissions.
	if err := files.Prune(ctx, from); err != nil {
		return err
	}
	if _, err := files.MakeDir(ctx, warehouse.Parent(from)); err != nil {
		return err
	}
	return files.Merge(ctx, to, from)
}
