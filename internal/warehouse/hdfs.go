package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/colinmarc/hdfs/v2"

	"metastore/internal/config"
)

// HDFS is every cluster of Hadoop's file system that takes a user's name on trust.
type HDFS struct {
	settings  config.Values
	names     map[string]string   // of clusters, by authority
	nameNodes map[string][]string // by name service
	pool      *nameNodePool
	late      lateDeletes
}

var errColon = errors.New(`HDFS allows no ":" in a name`)

// NewHDFS connects to nothing.
func NewHDFS(settings config.Values) (*HDFS, error) {
	h := &HDFS{settings: settings, pool: &nameNodePool{
		timeout: settings.Duration(config.HDFSTimeout), dataNodesByName: settings.On(config.DataNodesByName),
		idleTime: maxIdleTime, clusters: map[string]*cluster{},
	}}
	h.names, h.nameNodes = readNameServices(settings)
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

// at does work on the path of a location, as the context's user. The work may be started more than once.
func (h *HDFS) at(ctx context.Context, location string, work func(node *nameNode, name string) error) error {
	cluster, name, err := h.locate(location)
	user, addresses := actingUser(ctx, h.settings), h.nameNodes[cluster]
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

// Reaches implements FileSystem.
func (h *HDFS) Reaches(location string) bool {
	_, _, err := h.locate(location)
	return err == nil
}

// MakeDir implements FileSystem.
func (h *HDFS) MakeDir(ctx context.Context, dir string) (made []string, err error) {
	scheme, authority, _ := split(dir)
	err = h.at(ctx, dir, func(node *nameNode, name string) error {
		names, err := h.makeDir(node, name)
		for _, name := range names {
			made = append(made, scheme+"://"+authority+name)
		}
		return err
	})
	return made, err
}

func (h *HDFS) makeDir(node *nameNode, dir string) (made []string, _ error) {
	if strings.Contains(dir, ":") {
		return nil, errColon
	}
	top, info, missing, err := node.nearestExisting(dir)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, fmt.Errorf("%s is %w", top, syscall.ENOTDIR)
	case len(missing) == 0:
		return nil, nil
	}
	mode, err := h.modeInside(node, top, info.(*hdfs.FileInfo))
	for i := 0; i < len(missing) && err == nil; i++ {
		// With its parents, as the drop of a partition may remove one while it is still empty.
		if err = node.MkdirAll(missing[i], mode); err == nil {
			made = append(made, missing[i])
		}
	}
	return made, err
}

// modeInside returns the mode for what is made in a directory, with the sticky bit where HDFS has it.
func (h *HDFS) modeInside(node *nameNode, dir string, info *hdfs.FileInfo) (fs.FileMode, error) {
	if info.HasAcl() { // Its mode is not to be inherited, as it shows the ACL's mask in the group's place.
		acl, err := node.GetAclStatus(dir)
		if err == nil && slices.ContainsFunc(acl.Entries, func(e hdfs.AclEntry) bool { return e.Scope == hdfs.AclDefaultScope }) {
			return fs.ModePerm, nil // A default ACL replaces the umask, which is for the client to leave out.
		}
		return h.settings.DirMode(), err
	}
	if h.settings.On(config.InheritModes) {
		return fs.FileMode(statusOf(info).GetPermission().GetPerm() & 0o1777), nil
	}
	return h.settings.DirMode(), nil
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
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		sent = info
		return node.Rename(source, target)
	})
}

// Merge implements FileSystem.
func (h *HDFS) Merge(ctx context.Context, from, to string) error {
	_, target, err := h.locate(to)
	if err != nil {
		return err
	}
	return h.at(ctx, from, func(node *nameNode, source string) error {
		return renamer{find: node.find, names: node.names, rename: node.Rename, removeIfEmpty: node.removeIfEmpty}.merge(ctx, source, target)
	})
}
