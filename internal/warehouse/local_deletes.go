package warehouse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// Delete implements FileSystem. A directory that has not changed is renamed first, so that its path
// is free at once and the slow part can never meet a new table's files.
func (Local) Delete(ctx context.Context, d Deletion) (err error) {
	path := localPath(d.Dir)
	aside := filepath.Join(filepath.Dir(path), ".deleting-"+d.Token)
	if !d.AsideOnly {
		err = (&localSweep{Deletion: d}).vacate(ctx, path, aside)
	}
	if failure := unlessMissing(os.RemoveAll(aside)); failure != nil && (err == nil || errors.Is(err, ErrChanged)) {
		return fmt.Errorf("%w: %w", ErrSetAside, failure)
	}
	return err
}

// localSweep tells a dropped directory's files from later ones. It goes by the inode's change time,
// which a copy or a move cannot carry over.
type localSweep struct {
	Deletion
	hasNew, inDoubt bool
}

// lineage is what is known of the directory that holds an entry.
type lineage int

const (
	untouched lineage = iota // it is the dropped object's, and has the entries that it had
	touched                  // it is the dropped object's
	uncertain                // it may have been moved here, with files that are old but someone else's
)

func (s *localSweep) isAfterDrop(t unix.Timespec) bool { return time.Unix(t.Unix()).After(s.Dropped) }

func (s *localSweep) vacate(ctx context.Context, path, aside string) error {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return unlessMissing(err)
	}
	if s.isAfterDrop(stat.Ctim) && stat.Ino != s.ID {
		return ErrChanged
	}
	old, err := s.findOld(path, untouched)
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil: // The path may be someone else's by now.
		return ctx.Err()
	case !isWhole(path, old):
		return s.removeAmongOthers(ctx, path, old)
	case unix.Rmdir(path) == nil:
		return nil
	default:
		return unlessMissing(os.Rename(path, aside))
	}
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
	case parent != uncertain && !changed && !isDir:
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
