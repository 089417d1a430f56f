// Package warehouse does what a metastore does to directories, on each file system that it can reach.
//
// It does as it is told. Whether a directory may be moved or deleted is for package catalog to decide.
package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"
	"time"

	"metastore/internal/config"
)

// FileSystem is one kind of storage. Its methods take qualified locations.
type FileSystem interface {
	// Reaches reports false if the server has no way to ask about location at all, as without any credentials.
	// Once it is true, it stays so.
	Reaches(location string) bool
	// MakeDir makes dir and its parents. It returns those that it made, also with an error.
	MakeDir(ctx context.Context, dir string) (made []string, err error)
	// Exists reports whether anything is at location.
	Exists(ctx context.Context, location string) (bool, error)
	// Identify returns a number for the directory at location that a rename keeps, or 0 if nothing is there.
	Identify(ctx context.Context, location string) (uint64, error)
	// Summarize counts the data files under dir, reading at most limit entries. A missing dir is empty.
	Summarize(ctx context.Context, dir string, limit int) (Summary, error)
	// Subdirs returns the names of the directories in dir, in order. A missing dir gives fs.ErrNotExist.
	Subdirs(ctx context.Context, dir string) ([]string, error)
	// ReadFile returns the contents of a regular file, unless they are more than limit bytes.
	ReadFile(ctx context.Context, location string, limit int64) ([]byte, error)
	// Move renames a directory to a location that does not exist but whose parent does.
	// Both are on one file system. After an error, the files are all at one of the two.
	Move(ctx context.Context, from, to string) error
	// Merge is Move to a location that may exist, and can be repeated. Of two files of one name, the moved one gets another.
	Merge(ctx context.Context, from, to string) error
	// Delete removes a directory and the files that it had at the drop, and can be repeated. A missing one is no error.
	Delete(ctx context.Context, deletion Deletion) error
	// Empty removes all that is in dir, which keeps its owner and permissions. A missing one is made.
	// With purge, nothing goes to the trash.
	Empty(ctx context.Context, dir string, purge bool) error
	// RemoveIfEmpty removes dir if it is an empty directory, and otherwise does nothing.
	RemoveIfEmpty(ctx context.Context, dir string) error
	// Prune removes the directories at and under dir that hold no files.
	Prune(ctx context.Context, dir string) error
}

// Copier is a FileSystem that cannot rename. Its Move copies: all files stay at from, and after an error
// some may be at to as well. A copy has its original's relative path and size, and is not older.
type Copier interface {
	FileSystem
	// DeleteOriginals ends a move. It deletes what is in originals.Dir and has a copy under to, and can be repeated.
	// It returns ErrChanged if files are left, or ErrInDoubt if a late attempt leaves old ones.
	DeleteOriginals(ctx context.Context, originals Deletion, to string) error
	// DeleteCopies undoes a move. It is DeleteOriginals for what is in copies.Dir and has an original under from.
	DeleteCopies(ctx context.Context, copies Deletion, from string) error
}

// Summary describes the contents of a directory. Names that start with "." or "_" are not data.
type Summary struct {
	Files, Bytes int64
	Entries      int  // of any kind
	Complete     bool // false if there were more entries than the limit
	IsDir        bool // false for a file, and if nothing is there
}

// IsHidden reports a name that engines do not take for data.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

func tooLarge(limit int64) error { return fmt.Errorf("it is larger than %d bytes", limit) }

// Deletion describes the delete of one directory.
type Deletion struct {
	Dir string
	// Token is the same in every attempt, and names what an attempt sets aside.
	Token string
	// Dropped is when the delete was recorded. What was written since then belongs to someone else.
	Dropped time.Time
	// ID is what Identify said of a local directory at that time.
	ID uint64
	// Late marks an attempt after the first. Others have had time to move old files there.
	Late bool
	// AsideOnly makes a late attempt leave Dir alone. It only clears up after earlier attempts.
	AsideOnly bool
	// Purge passes by the trash, where there is one.
	Purge bool

	lag time.Duration // sets this server's clock back, in tests
}

func (d Deletion) age() time.Duration { return time.Since(d.Dropped) - d.lag }

// leadOf takes the date of a file that has just been made, and returns how far its file system's clock is ahead.
func (d Deletion) leadOf(made time.Time) time.Duration {
	if lead := time.Until(made) + d.lag; lead > 0 {
		return lead + LocalDoubt/2 // for the clock's tick and the way back
	}
	return 0
}

// The ways in which a delete leaves files.
var (
	// ErrChanged ends a delete. What is left has come since the drop.
	ErrChanged = errors.New("the directory has changed since it was dropped")
	// ErrInDoubt is a failure. What is left may be the dropped object's, or someone else's.
	ErrInDoubt = errors.New("the directory has changed since it was dropped, and its old files cannot be told from new ones")
	// ErrSetAside is a failure that has freed the path all the same.
	ErrSetAside = errors.New("the files were only set aside")
)

// A delete can take a file that is written this soon after the drop for an old one.
const (
	// LocalDoubt covers the tick of the kernel by which file times lag the clock.
	LocalDoubt = 50 * time.Millisecond
	// RemoteDoubt covers the whole seconds of S3, and clocks that differ a little.
	RemoteDoubt = 4 * time.Second
)

// Warehouse is the default place for data, and the way to every file system.
type Warehouse struct {
	// Root is a qualified location.
	Root string
	// FileSystems holds those that can be reached, by scheme.
	FileSystems map[string]FileSystem

	// The scheme and authority of fs.defaultFS.
	scheme, authority string
	// clusters maps the authorities of HDFS to their name services.
	clusters map[string]string
}

// hiveWarehouse is Hive's default, which applies on a default file system other than the local one.
const hiveWarehouse = "/user/hive/warehouse"

// New returns the warehouse that the settings name. It connects to nothing.
func New(settings config.Values) (w *Warehouse, err error) {
	s3, s3Err := NewS3(settings)
	hdfs, hdfsErr := NewHDFS(settings)
	if err := cmp.Or(s3Err, hdfsErr); err != nil {
		return nil, err
	}
	w = &Warehouse{FileSystems: map[string]FileSystem{"file": Local{}, "hdfs": hdfs, "s3": s3, "s3a": s3, "s3n": s3}, clusters: hdfs.names}
	if w.scheme, w.authority, err = parseDefault(settings.Get(config.DefaultFS)); err != nil {
		return nil, err
	}
	root, given := settings.Lookup(config.Warehouse)
	if !given && w.scheme != "file" {
		root = hiveWarehouse
	}
	if scheme, _, _ := split(root); scheme == "" && !path.IsAbs(root) {
		if root, err = filepath.Abs(root); err != nil {
			return nil, err
		}
		root = "file:" + root
	}
	w.Root, err = w.Qualify(root)
	return w, err
}

func parseDefault(uri string) (scheme, authority string, _ error) {
	scheme, authority, _ = split(uri)
	switch {
	case uri == "local" || scheme == "file" || uri == "/":
		return "file", "", nil
	case authority == "" || scheme == "":
		return "", "", fmt.Errorf("%s is %q, and must have a scheme and a host, as hdfs://namenode:8020 has", config.DefaultFS.Name, Redact(uri))
	default:
		return scheme, authority, nil
	}
}

// Qualify returns a client's location as it is stored. As in Hadoop, what it lacks comes from fs.defaultFS.
func (w *Warehouse) Qualify(location string) (string, error) {
	if scheme, authority, dir := split(location); w.scheme != "file" && path.IsAbs(dir) && (scheme == "" || scheme == w.scheme && authority == "") {
		location = w.scheme + "://" + cmp.Or(authority, w.authority) + path.Clean(dir)
	}
	return Qualify(location)
}

// Aliases returns dir and its other keys. On HDFS it has one for its name service and one for each NameNode.
func (w *Warehouse) Aliases(dir Key) []Key {
	keys := []Key{dir}
	if scheme, authority, rest := split(string(dir)); scheme == "hdfs" && w.clusters[authority] != "" {
		for other, cluster := range w.clusters {
			if other != authority && cluster == w.clusters[authority] {
				keys = append(keys, Key("hdfs://"+other+rest))
			}
		}
	}
	return keys
}

// Close ends the connections to remote file systems.
func (w *Warehouse) Close() (err error) {
	for _, files := range w.FileSystems {
		if closer, ok := files.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	return err
}

// For returns the file system of a qualified location, or nil if it cannot be reached.
func (w *Warehouse) For(location string) FileSystem {
	scheme, _, _ := split(location)
	if files := w.FileSystems[scheme]; files != nil && files.Reaches(location) {
		return files
	}
	return nil
}
