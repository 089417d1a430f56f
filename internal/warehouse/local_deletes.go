package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Delete implements FileSystem. A directory that has not changed is renamed first, so that its path
// is free at once and the slow part can never meet a new table's files.
func (Local) Delete(ctx context.Context, d Deletion) (err error) {
	path := localPath(d.Dir)
	aside := filepath.Join(filepath.Dir(path), ".deleting-"+d.Token)
	if !d.AsideOnly {
		sweep := newLocalSweep(d, aside)
		if err = sweep.vacate(ctx, path, aside); sweep.wasEmpty && !d.Late { // No attempt has set anything aside.
			return err
		}
	}
	if failure := unlessMissing(removeTree(aside)); failure != nil && (err == nil || errors.Is(err, ErrChanged)) {
		return fmt.Errorf("%w: %w", ErrSetAside, failure)
	}
	return err
}

// localSweep tells a dropped directory's files from later ones. It goes by the inode's change time,
// which a copy or a move cannot carry over.
type localSweep struct {
	Deletion
	// lead is how far the disk's clock is ahead, as that of a network disk can be.
	lead            func() (time.Duration, error)
	hasNew, inDoubt bool
	wasEmpty        bool
}

func newLocalSweep(d Deletion, aside string) *localSweep {
	return &localSweep{Deletion: d, lead: sync.OnceValues(func() (time.Duration, error) {
		probe := aside + "-clock"
		var stat unix.Stat_t
		if err := cmp.Or(os.WriteFile(probe, nil, 0o600), unix.Lstat(probe, &stat)); err != nil {
			return 0, err
		}
		return d.leadOf(time.Unix(stat.Ctim.Unix())), os.Remove(probe)
	})}
}

// lineage is what is known of the directory that holds an entry.
type lineage int

const (
	untouched lineage = iota // it is the dropped object's, and has the entries that it had
	touched                  // it is the dropped object's
	uncertain                // it may have been moved here, with files that are old but someone else's
)

// isAfterDrop asks for the disk's clock only if the answer depends on it.
func (s *localSweep) isAfterDrop(t unix.Timespec) bool {
	since := time.Unix(t.Unix()).Sub(s.Dropped)
	if since <= 0 {
		return false
	}
	lead, err := s.lead()
	s.inDoubt = s.inDoubt || err != nil
	return since > lead
}

func (s *localSweep) vacate(ctx context.Context, path, aside string) error {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return unlessMissing(err)
	}
	if stat.Ino != s.ID && s.isAfterDrop(stat.Ctim) {
		return ErrChanged
	}
	if !s.Late && s.age() < LocalDoubt { // The times could show nothing yet.
		return s.setAside(ctx, path, aside)
	}
	old, err := s.findOld(path, untouched)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if !isWhole(path, old) {
		return s.removeAmongOthers(ctx, path, old)
	}
	if before := stat.Ctim; unix.Lstat(path, &stat) == nil && stat.Ctim != before { // A writer has come during a long search.
		return s.vacate(ctx, path, aside)
	}
	return s.setAside(ctx, path, aside)
}

func (s *localSweep) setAside(ctx context.Context, path, aside string) error {
	if err := ctx.Err(); err != nil { // The path may be someone else's by now.
		return err
	}
	if s.wasEmpty = unix.Rmdir(path) == nil; s.wasEmpty {
		return nil
	}
	return unlessMissing(os.Rename(path, aside))
}

func isWhole(path string, parts []string) bool { return len(parts) == 1 && parts[0] == path }

func (s *localSweep) removeAmongOthers(ctx context.Context, dir string, old []string) error {
	for _, path := range old {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	switch {
	case s.inDoubt:
		return ErrInDoubt
	case s.hasNew:
		return ErrChanged
	default:
		return Local{}.Prune(ctx, dir)
	}
}

// findOld returns the largest parts of path that are all from before the drop.
func (s *localSweep) findOld(path string, parent lineage) ([]string, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return nil, unlessMissing(err)
	}
	changed, written := s.isAfterDrop(stat.Ctim), s.isAfterDrop(stat.Mtim)
	isDir := stat.Mode&unix.S_IFMT == unix.S_IFDIR
	switch {
	case !isDir && parent != uncertain && !changed,
		!isDir && parent == untouched && !written && !s.Late: // It was not moved here, but another link to it may have been deleted.
		return []string{path}, nil
	case !isDir:
		s.hasNew, s.inDoubt = s.hasNew || written, s.inDoubt || !written
		return nil, nil
	case parent != uncertain && !changed:
		return s.findOldInside(path, untouched)
	case parent == untouched, parent == touched && written && !s.Late: // A writer that the drop has overtaken.
		return s.findOldInside(path, touched)
	default:
		return s.findOldInside(path, uncertain)
	}
}

func (s *localSweep) findOldInside(dir string, known lineage) (old []string, _ error) {
	whole := known == untouched
	entries, err := os.ReadDir(dir)
	if err != nil && (!whole || !errors.Is(err, fs.ErrPermission)) { // What cannot be read can still be set aside.
		return nil, unlessMissing(err)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		parts, err := s.findOld(path, known)
		if err != nil {
			return nil, err
		}
		old, whole = append(old, parts...), whole && isWhole(path, parts)
	}
	if whole {
		return []string{dir}, nil
	}
	return old, nil
}
