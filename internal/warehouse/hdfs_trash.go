package warehouse

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"metastore/internal/config"
)

const (
	trashName = ".Trash"
	trashMode = 0o700
)

// finder returns what is at a path, or nil.
type finder func(name string) (fs.FileInfo, error)

// trashFor returns the trash for what is to leave the directory from: name, or all that is in it.
// It returns "" if that is to be deleted for good.
func (h *HDFS) trashFor(node *nameNode, from, name string, purge bool) (string, error) {
	if purge {
		return "", nil
	}
	defaults, err := node.ServerDefaults()
	if err != nil || defaults.TrashInterval <= 0 && h.settings.Fraction(config.TrashInterval) <= 0 {
		return "", err
	}
	zone, err := zoneOf(node.find, from)
	if err != nil {
		return "", err
	}
	return chooseTrash(name, zone, h.settings.Get(config.HomeDirs), node.User())
}

// chooseTrash follows Hadoop. No file may leave an encryption zone, so each has a trash of its own.
func chooseTrash(name, zone, homes, user string) (string, error) {
	short, _, _ := strings.Cut(strings.ReplaceAll(user, "@", "/"), "/") // HDFS knows hive/host@REALM as hive.
	bin := path.Join(homes, short, trashName)
	if zone != "" {
		bin = path.Join(zone, trashName, short)
	}
	switch {
	case strings.Trim(short, ".") == "":
		return "", fmt.Errorf("the user %.100q can have no trash", user)
	case isWithin(name, bin):
		return "", nil
	case isWithin(bin, name) && name != zone:
		return "", fmt.Errorf("it holds the trash %s, so it can only be purged", bin)
	default:
		return bin, nil
	}
}

// zoneOf returns the root of the encryption zone that a directory is in, or "". The library cannot ask for it,
// but HDFS marks all that is in a zone. A zone inside another is known by the trash that it was made with.
func zoneOf(find finder, dir string) (zone string, _ error) {
	for ; zone != "/"; zone, dir = dir, path.Dir(dir) {
		if info, err := find(dir); !isEncrypted(info) {
			return zone, err
		}
		if bin, err := find(path.Join(dir, trashName)); bin != nil || err != nil {
			return dir, err
		}
	}
	return zone, nil
}

func isEncrypted(info fs.FileInfo) bool {
	const hasCrypt = 2 // in the flags of HdfsFileStatusProto
	return info != nil && statusOf(info).GetFlags()&hasCrypt != 0
}

func isZoneTrash(entry fs.FileInfo) bool { return entry.Name() == trashName && isEncrypted(entry) }

// placeInTrash returns a free path that mirrors name. As in Hadoop, a part that is taken gets the time appended:
// the last one by anything, and the others by a file.
func placeInTrash(find finder, bin, name string, now time.Time) (string, error) {
	place := path.Join(bin, "Current")
	parts := strings.Split(name[1:], "/")
	for i, part := range parts {
		mirror := place + "/" + part
		place = mirror
		for stamp := now.UnixMilli(); ; stamp++ {
			info, err := find(place)
			if info == nil {
				return path.Join(place, path.Join(parts[i+1:]...)), err
			}
			if info.IsDir() && i < len(parts)-1 {
				break
			}
			place = mirror + strconv.FormatInt(stamp, 10)
		}
	}
	return place, nil
}

func (n *nameNode) moveToTrash(name, bin string) error {
	place, err := placeInTrash(n.find, bin, name, time.Now())
	if err == nil {
		err = n.renameInto(name, place)
	}
	return n.trashFailure(bin, err)
}

// emptyIntoTrash gathers the contents where the directory itself would go.
func (n *nameNode) emptyIntoTrash(dir, bin string) error {
	place, err := placeInTrash(n.find, bin, dir, time.Now())
	if err == nil {
		err = n.forEach(dir, func(name string, entry fs.FileInfo) error {
			if isZoneTrash(entry) {
				return nil
			}
			return n.renameInto(name, path.Join(place, entry.Name()))
		})
	}
	return n.trashFailure(bin, err)
}

// renameInto tries twice, as the NameNode takes Current away now and then.
func (n *nameNode) renameInto(name, place string) (err error) {
	for range 2 {
		if err = n.MkdirAll(path.Dir(place), trashMode); err == nil {
			err = n.Rename(name, place)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if info, findErr := n.find(name); info == nil {
		return findErr
	}
	return err
}

func (n *nameNode) trashFailure(bin string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot move it to the trash %s: %w", bin, plainHDFSError(err, n.User()))
}
