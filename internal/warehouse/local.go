package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Local is the server's own disk.
type Local struct{}

func localPath(location string) string {
	_, _, dir := split(location)
	return filepath.Clean(dir)
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR)
}

func unlessMissing(err error) error {
	if isMissing(err) {
		return nil
	}
	return err
}

// Reaches implements FileSystem.
func (Local) Reaches(string) bool { return true }

// MakeDir implements FileSystem.
func (l Local) MakeDir(ctx context.Context, dir string) (made []string, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	path := localPath(dir)
	if isLocalDir(path) { // Cheaper than a mkdir that fails, which locks the parent.
		return nil, nil
	}
	err = os.Mkdir(path, 0o777)
	// More than once, as the drop of a partition may remove a parent while it is still empty.
	for tries := 0; errors.Is(err, fs.ErrNotExist) && tries < 5; tries++ {
		parents, parentErr := l.MakeDir(ctx, Parent(dir))
		if made = append(made, parents...); parentErr != nil {
			return made, parentErr
		}
		err = os.Mkdir(path, 0o777)
	}
	if errors.Is(err, fs.ErrExist) {
		return made, os.MkdirAll(path, 0o777) // Fails unless what exists is a directory.
	}
	if err == nil {
		made = append(made, "file:"+path)
	}
	return made, err
}

func isLocalDir(path string) bool {
	var stat unix.Stat_t
	return unix.Stat(path, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR
}

// Exists implements FileSystem.
func (Local) Exists(_ context.Context, location string) (bool, error) {
	_, err := os.Lstat(localPath(location))
	return err == nil, unlessMissing(err)
}

// Identify implements FileSystem.
func (Local) Identify(_ context.Context, location string) (uint64, error) {
	var stat unix.Stat_t
	err := unix.Lstat(localPath(location), &stat)
	return stat.Ino, unlessMissing(err)
}

// Summarize implements FileSystem.
func (Local) Summarize(ctx context.Context, dir string, limit int) (Summary, error) {
	var summary Summary
	if err := ctx.Err(); err != nil {
		return summary, err
	}
	path := localPath(dir)
	err := summary.addDir(path, limit)
	if summary.IsDir = err == nil; errors.Is(err, unix.ENOTDIR) {
		err = summary.add(path, limit)
	}
	summary.Complete = summary.Entries <= limit
	return summary, unlessMissing(err)
}

func (s *Summary) add(path string, limit int) error {
	info, err := os.Stat(path)
	if err != nil {
		return unlessMissing(err)
	}
	if !info.IsDir() {
		s.Files, s.Bytes, s.Entries = s.Files+1, s.Bytes+info.Size(), max(s.Entries, 1)
		return nil
	}
	return unlessMissing(s.addDir(path, limit))
}

func (s *Summary) addDir(path string, limit int) error {
	names, err := firstNames(path, limit+1-s.Entries)
	s.Entries += len(names)
	for _, name := range names {
		if err == nil && s.Entries <= limit && !IsHidden(name) {
			err = s.add(filepath.Join(path, name), limit)
		}
	}
	return err
}

func firstNames(dir string, count int) ([]string, error) {
	// O_NONBLOCK means nothing to a directory, and saves the four system calls with which os would set and clear it.
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	names, err := file.Readdirnames(count)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return names, errors.Join(err, file.Close())
}

// Subdirs implements FileSystem. A link to a directory counts as one, as it does for the engines.
func (Local) Subdirs(_ context.Context, dir string) (names []string, _ error) {
	path := localPath(dir)
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		isDir := entry.IsDir()
		if entry.Type() == fs.ModeSymlink {
			info, err := os.Stat(filepath.Join(path, entry.Name()))
			if err != nil && strings.Contains(entry.Name(), "=") { // A partition's disk may be away, which must not pass for its end.
				return nil, fmt.Errorf("the link %q cannot be followed", entry.Name())
			}
			isDir = err == nil && info.IsDir()
		}
		if isDir {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

var errNotRegular = errors.New("it is not a regular file")

// ReadFile implements FileSystem.
func (Local) ReadFile(_ context.Context, location string, limit int64) (_ []byte, err error) {
	path := localPath(location)
	// Merely opening a device can have an effect, so the kind is checked first.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, errNotRegular)
	}
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0) // It may have become a pipe since.
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, errNotRegular)
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}

// Move implements FileSystem.
func (Local) Move(ctx context.Context, from, to string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	from, to = localPath(from), localPath(to)
	if err := os.Rename(from, to); err != nil {
		return err
	}
	// The catalog is about to commit the new location, so the rename must survive a power cut.
	// Some file systems cannot sync a directory, and the move has happened either way.
	for _, dir := range []string{filepath.Dir(from), filepath.Dir(to)} {
		if file, err := os.Open(dir); err == nil {
			_ = errors.Join(file.Sync(), file.Close())
		}
	}
	return nil
}

// Merge implements FileSystem.
func (l Local) Merge(ctx context.Context, from, to string) error {
	return renamer{
		find: findLocal, removeIfEmpty: removeIfEmpty,
		names: func(dir string) ([]string, error) {
			names, err := firstNames(dir, -1)
			return names, unlessMissing(err)
		},
		rename: func(from, to string) error { return l.Move(ctx, from, to) },
	}.merge(ctx, localPath(from), localPath(to))
}

func findLocal(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	return info, unlessMissing(err)
}

// Empty implements FileSystem.
func (Local) Empty(ctx context.Context, dir string, _ bool) error {
	path := localPath(dir)
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return os.MkdirAll(path, 0o777)
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		if err = ctx.Err(); err == nil {
			err = os.RemoveAll(filepath.Join(path, entries[i].Name()))
		}
	}
	return err
}

// RemoveIfEmpty implements FileSystem.
func (Local) RemoveIfEmpty(_ context.Context, dir string) error {
	return removeIfEmpty(localPath(dir))
}

func removeIfEmpty(path string) error {
	if err := unix.Rmdir(path); unlessMissing(err) != nil && !errors.Is(err, fs.ErrExist) {
		return &fs.PathError{Op: "rmdir", Path: path, Err: err}
	}
	return nil
}

// Prune implements FileSystem. It does not follow links.
func (Local) Prune(ctx context.Context, dir string) error {
	info, err := os.Lstat(localPath(dir))
	if err != nil || !info.IsDir() {
		return unlessMissing(err)
	}
	return prune(ctx, localPath(dir))
}

func prune(ctx context.Context, dir string) error {
	entries, err := os.ReadDir(dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		if entries[i].IsDir() {
			err = prune(ctx, filepath.Join(dir, entries[i].Name()))
		}
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return unlessMissing(err)
	}
	return removeIfEmpty(dir)
}
