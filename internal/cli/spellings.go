package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// hiveCommands maps the names of Hive's scripts and services, in lower case, to commands.
var hiveCommands = map[string]string{"start-metastore": "serve", "schematool": "schematool", "metatool": "metatool"}

// Arguments returns the command line for Run. Through a link that is named as a script of Hive's,
// the program takes that script's place.
func Arguments(program string, args []string) []string {
	name := filepath.Base(program)
	if i := slices.Index(args, "--service"); name == "hive" && i >= 0 && i+1 < len(args) {
		name, args = strings.ToLower(args[i+1]), slices.Concat(args[:i], args[i+2:])
		if name == "metastore" {
			name = "start-metastore"
		}
		return append([]string{cmp.Or(hiveCommands[name], name)}, args...)
	}
	if command, found := hiveCommands[name]; found {
		return append([]string{command}, args...)
	}
	return args
}

// respell translates --version, and Hive's -hiveconf, which would be read as -h and more.
func respell(args []string) []string {
	if slices.Equal(args, []string{"--version"}) {
		return []string{"version"}
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); name == "-hiveconf" {
			args[i] = "-" + arg
		}
	}
	return args
}
