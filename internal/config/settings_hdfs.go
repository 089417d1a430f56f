package config

import (
	"cmp"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
)

const hdfs topic = "HDFS"

// The settings of hdfs:// locations.
var (
	NameServices = hdfs.declare(Setting{Name: "dfs.nameservices",
		Usage: "the name services that a location may give in place of a NameNode, with commas between them"})
	NameNodes = hdfs.declare(Setting{Name: "dfs.ha.namenodes.<service>",
		Usage: "the ids of a name service's NameNodes, with commas between them"})
	NameNodeAddresses = hdfs.declare(Setting{Name: "dfs.namenode.rpc-address.<service>.<id>",
		Usage: "a NameNode's host and port; without the id if the name service has only one"})
	DataNodesByName = hdfs.declare(Setting{Name: "dfs.client.use.datanode.hostname", Default: "false", check: isBoolean,
		Usage: "reach DataNodes by their host names rather than their addresses"})
	HDFSTimeout = hdfs.declare(Setting{Name: "metastore.hdfs.timeout", Default: "20s", check: isPositiveDuration,
		Usage: "how long to wait for one answer from HDFS, and for a standby NameNode to take over"})

	ActAsCaller = hdfs.declare(Setting{Name: "metastore.execute.setugi", Default: "true", check: isBoolean,
		Usage: "work on HDFS as the user that the client names, rather than as the server's own"})
	Umask = hdfs.declare(Setting{Name: "fs.permissions.umask-mode", Default: "022", check: isUmask,
		Usage: "the permissions that a new directory on HDFS lacks"})
	InheritModes = hdfs.declare(Setting{Name: "hive.warehouse.subdir.inherit.perms", Default: "false", check: isBoolean,
		Usage: "give a new directory on HDFS the mode of its parent, as Hive 2 does by default"})
	HomeDirs = hdfs.declare(Setting{Name: "dfs.user.home.dir.prefix", Default: "/user", check: isHomePrefix,
		Usage: "the directory that holds the users' homes, each with its trash"})
	// TrashInterval is in minutes and may have a fraction, so Values.Fraction reads it.
	TrashInterval = hdfs.declare(Setting{Name: "fs.trash.interval", Default: "0", check: isMinutes,
		Usage: "above zero, dropped data goes to Hadoop's trash, as it does if the NameNode has this setting"})
)

func isHomePrefix(value string) error {
	return expect(strings.HasPrefix(value, "/"), "an absolute path")
}

func isMinutes(value string) error {
	_, err := strconv.ParseFloat(value, 64)
	return expect(err == nil, "a number of minutes")
}

func isUmask(value string) error {
	_, ok := parseUmask(value)
	return expect(ok, "a mask such as 022 or u=rwx,g=rx,o=")
}

// DirMode returns the permissions that Umask leaves a new directory.
func (v Values) DirMode() fs.FileMode {
	mode, _ := parseUmask(v.Get(Umask))
	return mode
}

var (
	umaskClause = regexp.MustCompile(`^\s*([ugoa]*)([-+=])([rwx]*)\s*$`)
	modeBits    = map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}
)

// parseUmask returns what a mask allows. In octal it names what is taken away, and in letters what is left.
func parseUmask(value string) (allowed fs.FileMode, ok bool) {
	if mask, err := strconv.ParseUint(value, 8, 9); err == nil {
		return fs.ModePerm &^ fs.FileMode(mask), true
	}
	for clause := range strings.SplitSeq(value, ",") {
		parts := umaskClause.FindStringSubmatch(clause)
		if parts == nil {
			return 0, false
		}
		who := bitsOf(cmp.Or(parts[1], "a"))
		switch bits := who & bitsOf(parts[3]); parts[2] {
		case "+":
			allowed |= bits
		case "-":
			allowed &^= bits
		default:
			allowed = allowed&^who | bits
		}
	}
	return allowed, true
}

func bitsOf(letters string) (bits fs.FileMode) {
	for _, letter := range letters {
		bits |= modeBits[letter]
	}
	return bits
}
