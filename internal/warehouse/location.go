package warehouse

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

// MaxLocationLength limits the bytes in a location.
const MaxLocationLength = 8192

// split takes a location apart as Hadoop's Path does. It is not a URL: "%", "?" and "#" are plain text.
func split(location string) (scheme, authority, dir string) {
	if before, after, found := strings.Cut(location, ":"); found && !strings.Contains(before, "/") {
		scheme, location = strings.ToLower(before), after
	}
	if rest, found := strings.CutPrefix(location, "//"); found {
		authority, location, _ = strings.Cut(rest, "/")
		location = "/" + location
	}
	return scheme, authority, location
}

func isLocalScheme(scheme string) bool { return scheme == "" || scheme == "file" }

// IsLocal reports whether location is on the server's own disk.
func IsLocal(location string) bool {
	scheme, _, _ := split(location)
	return isLocalScheme(scheme)
}

// Qualify returns a client's location as it is stored. A local one is spelled as Hive spells it,
// "file:/a/b", and any other stays as given.
func Qualify(location string) (string, error) {
	scheme, _, dir := split(location)
	stored := location
	if isLocalScheme(scheme) && len(location) <= MaxLocationLength {
		stored = "file:" + path.Clean(dir)
	}
	switch {
	case len(stored) > MaxLocationLength:
		return "", fmt.Errorf("the location is longer than %d bytes", MaxLocationLength)
	case !utf8.ValidString(location) || strings.ContainsRune(location, 0):
		return "", errors.New("the location holds a NUL or is not UTF-8")
	case !path.IsAbs(dir):
		return "", fmt.Errorf("the location %q is not absolute", Redact(location))
	default:
		return stored, nil
	}
}

// Redact hides the secret in a location such as s3a://key:secret@bucket/dir.
func Redact(location string) string {
	if strings.HasPrefix(location, "//") { // It takes its scheme from fs.defaultFS.
		return Redact(":" + location)[1:]
	}
	scheme, rest, _ := strings.Cut(location, "://")
	head := rest // S3's secrets may hold slashes.
	if scheme == "hdfs" {
		head, _, _ = strings.Cut(rest, "/")
	}
	if at := strings.LastIndexByte(head, '@'); at >= 0 && strings.Contains(rest[:at], ":") {
		return scheme + "://***" + rest[at:]
	}
	return location
}

// Join returns the location of a relative path under dir.
func Join(dir, relative string) string { return strings.TrimSuffix(dir, "/") + "/" + relative }

// Parent returns the directory that holds location.
func Parent(location string) string {
	location = strings.TrimSuffix(location, "/")
	return location[:strings.LastIndexByte(location, '/')+1]
}

// Key names a directory in one way, however its location is spelled. It ends with a slash,
// so the keys of the directories inside it are those that it is a prefix of.
type Key string

var sameStorage = map[string]string{"s3a": "s3", "s3n": "s3", "abfss": "abfs", "wasbs": "wasb"}

// KeyOf returns the key of a qualified location. On the local disk it follows symbolic links.
func KeyOf(location string) Key { return newKey(location, followLinks) }

// LiteralKeyOf is KeyOf without following links. It is the key that was recorded
// if a part of the path has been replaced by a link since.
func LiteralKeyOf(location string) Key {
	return newKey(location, func(dir string) string { return dir })
}

func newKey(location string, resolve func(dir string) string) Key {
	scheme, authority, dir := split(location)
	if !path.IsAbs(dir) {
		dir = "/" + dir
	}
	dir = path.Clean(dir)
	if same, found := sameStorage[scheme]; found {
		scheme = same
	}
	switch {
	case isLocalScheme(scheme):
		scheme, authority, dir = "file", "", resolve(dir)
	case scheme == "hdfs":
		authority = strings.TrimSuffix(authority, ":8020")
	case scheme == "s3":
		authority = authority[strings.LastIndexByte(authority, '@')+1:]
	}
	return Key(scheme + "://" + strings.ToLower(authority) + strings.TrimSuffix(dir, "/") + "/")
}

// followLinks resolves as much of dir as exists.
func followLinks(dir string) string {
	if !mayHaveLinks(dir) {
		return dir
	}
	for end := len(dir); end > 1; end = strings.LastIndexByte(dir[:end], '/') {
		if _, err := os.Stat(dir[:end]); err != nil { // One system call, where EvalSymlinks makes one for each part.
			continue
		}
		if resolved, err := filepath.EvalSymlinks(dir[:end]); err == nil {
			return path.Join(resolved, dir[end:])
		}
	}
	return dir
}

// Holds reports whether other is this directory or lies inside it.
func (k Key) Holds(other Key) bool { return strings.HasPrefix(string(other), string(k)) }

// Child returns the key of a clean relative path, taking none of its parts for a link.
func (k Key) Child(relative string) Key { return k + Key(relative) + "/" }

// Follow returns the key of an entry of k. It is KeyOf, without resolving k again.
func (k Key) Follow(name string) Key {
	child := k.Child(name)
	if path, local := strings.CutPrefix(string(child), "file://"); local {
		_, err := unix.Readlink(strings.TrimSuffix(path, "/"), make([]byte, 1))
		if noLink := errors.Is(err, unix.EINVAL) || isMissing(err); !noLink {
			return KeyOf(string(child))
		}
	}
	return child
}

// PathTo returns the relative path of a directory that k holds.
func (k Key) PathTo(inner Key) string { return strings.TrimSuffix(string(inner[len(k):]), "/") }

// Root returns the key of the bucket or file system.
func (k Key) Root() Key { return append(k.Ancestors(), k)[0] }

// Ancestors returns the directories above k, the root first. A root has none.
func (k Key) Ancestors() []Key {
	ancestors := make([]Key, 0, strings.Count(string(k), "/"))
	for i := strings.Index(string(k), "://") + len("://"); i < len(k)-1; i++ {
		if k[i] == '/' {
			ancestors = append(ancestors, k[:i+1])
		}
	}
	return ancestors
}
