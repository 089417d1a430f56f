package warehouse

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"sync"
	"syscall"
	"time"
)

// nameNodeClockSlack is how far a NameNode's clock may be behind this server's.
const nameNodeClockSlack = 5 * time.Second

// surelyNew is how long after a drop a file must be dated not to be taken for an old one.
const surelyNew = RemoteDoubt / 2

// lateDeletes holds the modification times that the late deletes of one drop have left on parent directories.
// The deletes of their neighbours must not take those for someone else's change.
type lateDeletes struct {
	mutex   sync.Mutex
	dropped time.Time
	parents map[string]time.Time
}

// Delete implements FileSystem. It is one call to the NameNode, so nothing is ever set aside.
func (h *HDFS) Delete(ctx context.Context, d Deletion) error {
	if d.AsideOnly {
		return nil
	}
	var first fs.FileInfo
	return h.at(ctx, d.Dir, func(node *nameNode, name string) error {
		info, err := node.find(name)
		if first == nil {
			first = info
		}
		if !sameInode(info, first) { // It is gone. After a lost answer, another may be in its place.
			return err
		}
		if err = h.deleteUnchanged(ctx, node, name, info, d, d.Dropped); !errors.Is(err, ErrChanged) {
			return err
		}
		dropped := d.Dropped.Add(node.lead(name, d))
		if dropped.After(d.Dropped) {
			if err = h.deleteUnchanged(ctx, node, name, info, d, dropped); !errors.Is(err, ErrChanged) {
				return err
			}
		}
		return cmp.Or(node.findOldFile(name, info, dropped.Add(surelyNew)), ErrChanged)
	})
}

// lead returns how far the NameNode's clock is ahead. It looks in dir, as the time of the parent tells of others' changes.
// Whoever may not write there cannot delete it either.
func (n *nameNode) lead(dir string, d Deletion) time.Duration {
	probe := path.Join(dir, ".clock-"+d.Token)
	if n.Mkdir(probe, 0o700) != nil {
		return 0
	}
	defer func() { _ = n.Remove(probe) }()
	info, err := n.Stat(probe)
	if err != nil {
		return 0
	}
	return d.leadOf(info.ModTime())
}

// deleteUnchanged goes by modification times, and takes all or nothing: a file keeps its time when it is moved,
// so in a directory that has changed, an old one may be someone else's. dropped is by the NameNode's clock.
func (h *HDFS) deleteUnchanged(ctx context.Context, node *nameNode, name string, info fs.FileInfo, d Deletion, dropped time.Time) error {
	if d.Late {
		return h.deleteLate(ctx, node, name, info, d, dropped.Add(-nameNodeClockSlack))
	}
	if d.age() > surelyNew { // Until then, the times could show nothing.
		if err := node.unchangedSince(name, info, dropped.Add(surelyNew)); err != nil {
			return err
		}
	}
	return h.discard(ctx, node, name, d.Purge)
}

// deleteLate also looks at the parent. A rename sets the time of the directory that it moves into,
// and nothing else tells of a directory that was put back from the trash.
func (h *HDFS) deleteLate(ctx context.Context, node *nameNode, name string, info fs.FileInfo, d Deletion, moment time.Time) error {
	if err := node.unchangedSince(name, info, moment); err != nil {
		return err
	}
	h.late.mutex.Lock()
	defer h.late.mutex.Unlock()
	if !h.late.dropped.Equal(d.Dropped) {
		h.late.dropped, h.late.parents = d.Dropped, map[string]time.Time{}
	}
	parent, err := node.Stat(path.Dir(name))
	if err != nil {
		return err
	}
	if parent.ModTime().After(moment) && !parent.ModTime().Equal(h.late.parents[Parent(d.Dir)]) {
		return ErrChanged
	}
	if err := h.discard(ctx, node, name, d.Purge); err != nil {
		return err
	}
	if parent, err := node.Stat(path.Dir(name)); err == nil {
		h.late.parents[Parent(d.Dir)] = parent.ModTime()
	}
	return nil
}

func (n *nameNode) unchangedSince(name string, info fs.FileInfo, moment time.Time) error {
	if info.ModTime().After(moment) {
		return ErrChanged
	}
	if !info.IsDir() {
		return nil
	}
	return n.forEach(name, func(name string, entry fs.FileInfo) error { return n.unchangedSince(name, entry, moment) })
}

// findOldFile returns ErrInDoubt if there is one.
func (n *nameNode) findOldFile(name string, info fs.FileInfo, moment time.Time) error {
	switch {
	case info.IsDir():
		return n.forEach(name, func(name string, entry fs.FileInfo) error { return n.findOldFile(name, entry, moment) })
	case info.ModTime().After(moment):
		return nil
	default:
		return ErrInDoubt
	}
}

// discard moves a path to the trash, or deletes it if it is to have none.
func (h *HDFS) discard(ctx context.Context, node *nameNode, name string, purge bool) error {
	bin, err := h.trashFor(node, path.Dir(name), name, purge)
	switch err = cmp.Or(err, ctx.Err()); {
	case err != nil:
		return err
	case bin == "":
		return node.RemoveAll(name)
	default:
		return node.moveToTrash(name, bin)
	}
}

// Empty implements FileSystem.
func (h *HDFS) Empty(ctx context.Context, dir string, purge bool) error {
	return h.at(ctx, dir, func(node *nameNode, name string) error {
		if made, err := h.makeDir(node, name); err != nil || len(made) > 0 {
			return err
		}
		bin, err := h.trashFor(node, name, name, purge)
		switch err = cmp.Or(err, ctx.Err()); {
		case err != nil:
			return err
		case bin == "":
			return node.forEach(name, func(name string, entry fs.FileInfo) error {
				if isZoneTrash(entry) {
					return nil
				}
				return node.RemoveAll(name)
			})
		default:
			return node.emptyIntoTrash(name, bin)
		}
	})
}

// RemoveIfEmpty implements FileSystem.
func (h *HDFS) RemoveIfEmpty(ctx context.Context, dir string) error {
	return h.at(ctx, dir, (*nameNode).removeIfEmpty)
}

// removeIfEmpty looks first, as the same call deletes a file. The NameNode refuses it if anything has arrived since.
func (n *nameNode) removeIfEmpty(dir string) error {
	info, err := n.find(dir)
	if !isDirectory(info) || statusOf(info).GetChildrenNum() > 0 {
		return err
	}
	if err := n.Remove(dir); !errors.Is(err, syscall.ENOTEMPTY) {
		return unlessMissing(err)
	}
	return nil
}

// Prune implements FileSystem.
func (h *HDFS) Prune(ctx context.Context, dir string) error {
	return h.at(ctx, dir, func(node *nameNode, name string) error {
		info, err := node.find(name)
		if info == nil {
			return err
		}
		return node.prune(name, info)
	})
}

func (n *nameNode) prune(name string, info fs.FileInfo) error {
	if !info.IsDir() {
		return nil
	}
	if err := n.forEach(name, n.prune); err != nil {
		return unlessMissing(err)
	}
	return n.removeIfEmpty(name)
}
