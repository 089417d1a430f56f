package warehouse

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// find returns nil if nothing is at a path.
func (n *nameNode) find(name string) (fs.FileInfo, error) {
	if strings.Contains(name, ":") {
		return nil, nil
	}
	info, err := n.Stat(name)
	if errors.Is(err, fs.ErrPermission) && name != "/" { // That is also the answer for a path that leads through a file.
		if parent, err := n.find(path.Dir(name)); err == nil && !isDirectory(parent) {
			return nil, nil
		}
	}
	return info, unlessMissing(err)
}

func isDirectory(info fs.FileInfo) bool { return info != nil && info.IsDir() }

func statusOf(info fs.FileInfo) *hdfs.FileStatus { return info.Sys().(*hdfs.FileStatus) }

// sameInode goes by the id, which a rename keeps and which is never given out again.
func sameInode(a, b fs.FileInfo) bool {
	return a != nil && b != nil && statusOf(a).GetFileId() == statusOf(b).GetFileId()
}

// forEach visits the entries of a directory, a page at a time, until one gives an error.
func (n *nameNode) forEach(dir string, visit func(name string, entry fs.FileInfo) error) error {
	const pageSize = 1000 // what a NameNode sends by default
	file, err := n.Open(dir)
	for more := true; more && err == nil; {
		var page []fs.FileInfo
		if page, err = file.Readdir(pageSize); err == io.EOF { //nolint:errorlint // A wrapped one is a lost connection.
			return nil
		}
		for i := 0; i < len(page) && err == nil; i++ {
			err = visit(path.Join(dir, page[i].Name()), page[i])
		}
		more = len(page) == pageSize
	}
	return err
}

func (n *nameNode) names(dir string) (names []string, _ error) {
	err := n.forEach(dir, func(_ string, entry fs.FileInfo) error { names = append(names, entry.Name()); return nil })
	return names, err
}

// Exists implements FileSystem.
func (h *HDFS) Exists(ctx context.Context, location string) (bool, error) {
	id, err := h.Identify(ctx, location)
	return id != 0, err
}

// Identify implements FileSystem.
func (h *HDFS) Identify(ctx context.Context, location string) (id uint64, err error) {
	err = h.at(ctx, location, func(node *nameNode, name string) error {
		info, err := node.find(name)
		if id = 0; info != nil {
			id = statusOf(info).GetFileId()
		}
		return err
	})
	return id, err
}

// Summarize implements FileSystem.
func (h *HDFS) Summarize(ctx context.Context, dir string, limit int) (summary Summary, err error) {
	err = h.at(ctx, dir, func(node *nameNode, name string) error {
		info, err := node.find(name)
		if summary = (Summary{IsDir: isDirectory(info)}); info == nil {
			return err
		}
		return node.summarize(&summary, name, info, limit)
	})
	if summary.Complete = summary.Entries <= limit; !summary.Complete {
		return summary, nil
	}
	return summary, err
}

func (n *nameNode) summarize(s *Summary, name string, info fs.FileInfo, limit int) error {
	if !info.IsDir() {
		s.Files, s.Bytes, s.Entries = s.Files+1, s.Bytes+info.Size(), max(s.Entries, 1)
		return nil
	}
	return unlessMissing(n.forEach(name, func(name string, entry fs.FileInfo) error {
		switch s.Entries++; {
		case s.Entries > limit:
			return fs.SkipAll
		case IsHidden(entry.Name()):
			return nil
		default:
			return n.summarize(s, name, entry, limit)
		}
	}))
}

// Subdirs implements FileSystem.
func (h *HDFS) Subdirs(ctx context.Context, dir string) (names []string, err error) {
	err = h.at(ctx, dir, func(node *nameNode, name string) error {
		names = nil
		if _, err := node.findDir(name); err != nil {
			return err
		}
		return node.forEach(name, func(_ string, entry fs.FileInfo) error {
			if entry.IsDir() {
				names = append(names, entry.Name())
			}
			return nil
		})
	})
	slices.Sort(names) // HDFS compares signed bytes.
	return names, err
}

// findDir is find for a directory that must be there.
func (n *nameNode) findDir(name string) (fs.FileInfo, error) {
	info, err := n.find(name)
	switch {
	case info == nil:
		return nil, cmp.Or(err, fs.ErrNotExist)
	case !info.IsDir():
		return nil, syscall.ENOTDIR
	default:
		return info, nil
	}
}

// ReadFile implements FileSystem.
func (h *HDFS) ReadFile(ctx context.Context, location string, limit int64) (data []byte, err error) {
	err = h.at(ctx, location, func(node *nameNode, name string) error {
		info, err := node.find(name)
		switch {
		case info == nil:
			return cmp.Or(err, fs.ErrNotExist)
		case !info.Mode().IsRegular():
			return errNotRegular
		case statusOf(info).GetFileEncryptionInfo() != nil: // The library would wait for the key server without a limit.
			return errors.New("it is in an encryption zone, and this server reads no keys")
		}
		data, err = node.read(name, limit+1, time.Now().Add(h.pool.timeout))
		return err
	})
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}

func (n *nameNode) read(name string, count int64, deadline time.Time) (_ []byte, err error) {
	file, err := n.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	if err := file.SetDeadline(deadline); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(file, count))
}
