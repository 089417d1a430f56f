package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"metastore/internal/config"
)

// HDFS is every cluster of Hadoop's file system that takes a user's name on trust.
type HDFS struct {
	settings  config.Values
	ownUser   string
	names     map[string]string   // of clusters, by authority
	nameNodes map[string][]string // by name service
	pool      *nameNodePool
	late      lateDeletes
}

var errColon = errors.New(`HDFS allows no ":" in a name`)

// NewHDFS connects to nothing.
func NewHDFS(settings config.Values) (*HDFS, error) {
	h := &HDFS{settings: settings, ownUser: os.Getenv("HADOOP_USER_NAME"), pool: &nameNodePool{
		timeout: settings.Duration(config.HDFSTimeout), dataNodesByName: settings.On(config.DataNodesByName),
		idleTime: maxIdleTime, clusters: map[string]*cluster{},
	}}
	h.names, h.nameNodes = readNameServices(settings)
	if account, err := user.Current(); err == nil { // In a container there may be none, and no need for one.
		h.ownUser = cmp.Or(h.ownUser, account.Username)
	}
	return h, nil
}

// Close ends the connections.
func (h *HDFS) Close() error {
	h.pool.close()
	return nil
}

// locate returns the name of a location's cluster and its path there.
func (h *HDFS) locate(location string) (cluster, name string, _ error) {
	_, authority, name := split(location)
	authority, name = plainAuthority(authority), path.Clean("/"+name)
	switch {
	case authority == "":
		return "", "", errors.New("the location names no NameNode")
	case isWithin(name, "/.reserved"): // It holds second names of all directories, which the catalog could not protect.
		return "", "", errors.New("/.reserved is for HDFS's own use")
	}
	return cmp.Or(h.names[authority], authority), name, nil
}

func isWithin(name, dir string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(dir, "/")+"/")
}

func (h *HDFS) userOf(ctx context.Context) string {
	if h.settings.On(config.ActAsCaller) {
		return cmp.Or(UserOf(ctx), h.ownUser)
	}
	return h.ownUser
}

// at does work on the path of a location, as the context's user. The work may be started more than once.
func (h *HDFS) at(ctx context.Context, location string, work func(node *nameNode, name string) error) error {
	cluster, name, err := h.locate(location)
	user, addresses := h.userOf(ctx), h.nameNodes[cluster]
	switch {
	case err != nil:
		return err
	case user == "":
		return errors.New("the server has no user name for HDFS; set HADOOP_USER_NAME")
	case h.names[cluster] == "":
		addresses = []string{withNameNodePort(cluster)}
	case len(addresses) == 0:
		return fmt.Errorf("the name service %s has no dfs.namenode.rpc-address", cluster)
	}
	return plainHDFSError(h.pool.run(ctx, cluster, addresses, user, func(node *nameNode) error { return work(node, name) }), user)
}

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
		if page, err = file.Readdir(pageSize); err == io.EOF { // A wrapped one is a lost connection.
			return nil
		}
		for i := 0; i < len(page) && err == nil; i++ {
			err = visit(path.Join(dir, page[i].Name()), page[i])
		}
		more = len(page) == pageSize
	}
	return err
}

// Reaches implements FileSystem.
func (h *HDFS) Reaches(location string) bool {
	_, _, err := h.locate(location)
	return err == nil
}

// MakeDir implements FileSystem.
func (h *HDFS) MakeDir(ctx context.Context, dir string) (made []string, err error) {
	scheme, authority, _ := split(dir)
	err = h.at(ctx, dir, func(node *nameNode, name string) error {
		names, err := node.makeDir(name, h.settings.DirMode())
		for _, name := range names {
			made = append(made, scheme+"://"+authority+name)
		}
		return err
	})
	return made, err
}

func (n *nameNode) makeDir(dir string, mode fs.FileMode) (made []string, _ error) {
	if strings.Contains(dir, ":") {
		return nil, errColon
	}
	top, info, missing, err := n.nearestExisting(dir)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, fmt.Errorf("%s is %w", top, syscall.ENOTDIR)
	case len(missing) > 0 && info.(*hdfs.FileInfo).HasAcl():
		acl, err := n.GetAclStatus(top)
		if err != nil {
			return nil, err
		}
		// A default ACL takes the place of the umask, which is for the client to leave out.
		if slices.ContainsFunc(acl.Entries, func(e hdfs.AclEntry) bool { return e.Scope == hdfs.AclDefaultScope }) {
			mode = fs.ModePerm
		}
	}
	for _, name := range missing {
		// With its parents, as the drop of a partition may remove one while it is still empty.
		if err := n.MkdirAll(name, mode); err != nil {
			return made, err
		}
		made = append(made, name)
	}
	return made, nil
}

// nearestExisting walks up from a path until something is there. It returns the paths on the way, the highest first.
func (n *nameNode) nearestExisting(name string) (top string, info fs.FileInfo, missing []string, err error) {
	for top = name; ; top = path.Dir(top) {
		if info, err = n.find(top); info == nil && top == "/" {
			err = cmp.Or(err, fs.ErrNotExist)
		}
		if info != nil || err != nil {
			slices.Reverse(missing)
			return top, info, missing, err
		}
		missing = append(missing, top)
	}
}

// Exists implements FileSystem.
func (h *HDFS) Exists(ctx context.Context, location string) (found bool, err error) {
	err = h.at(ctx, location, func(node *nameNode, name string) error {
		info, err := node.find(name)
		found = info != nil
		return err
	})
	return found, err
}

// Summarize implements FileSystem.
func (h *HDFS) Summarize(ctx context.Context, dir string, limit int) (summary Summary, err error) {
	err = h.at(ctx, dir, func(node *nameNode, name string) error {
		summary = Summary{}
		info, err := node.find(name)
		if info == nil {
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
		case strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "_"):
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
		return nil, fmt.Errorf("it is larger than %d bytes", limit)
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

// Move implements FileSystem.
func (h *HDFS) Move(ctx context.Context, from, to string) error {
	cluster, target, err := h.locate(to)
	if other, _, _ := h.locate(from); err != nil || other != cluster {
		return cmp.Or(err, errors.New("they are on different clusters"))
	}
	if strings.Contains(target, ":") {
		return errColon
	}
	var sent fs.FileInfo // the directory, once a NameNode has been asked to rename it
	return h.at(ctx, from, func(node *nameNode, source string) error {
		// The library always asks to overwrite. Of what arrives after this look, a directory can replace only an empty one.
		there, err := node.find(target)
		switch {
		case sameInode(there, sent): // Only the answer was lost.
			return nil
		case there != nil || err != nil:
			return cmp.Or(err, fs.ErrExist)
		}
		info, err := node.findDir(source)
		if err != nil {
			return err
		}
		sent = info
		return node.Rename(source, target)
	})
}
