package cli

import (
	"path/filepath"
	"slices"
	"strings"
)

// hiveCommands maps the names of Hive's scripts to commands.
var hiveCommands = map[string]string{"start-metastore": "serve", "schematool": "schematool", "metatool": "metatool"}

// Arguments returns the command line for Run. Through a link that is named as a script of Hive's,
// the program takes that script's place.
func Arguments(program string, args []string) []string {
	name := filepath.Base(program)
	command := hiveCommands[name]
	if command == "" && name != "hive" && name != "base" {
		return args
	}
	var rest []string
	for i := 0; i < len(args); i++ {
		switch arg, hasValue := args[i], i+1 < len(args); {
		case arg == "--service" && hasValue:
			i++
			if command = strings.ToLower(args[i]); command == "metastore" {
				command = "serve"
			}
		case arg == "--config":
			rest = append(rest, "--conf-dir")
		case arg == "--auxpath":
			i++
		case arg != "--skiphadoopversion" && arg != "--skiphbasecp": // These two and --auxpath steer Java only.
			rest = append(rest, arg)
		}
	}
	if command == "" {
		return args
	}
	return append([]string{command}, rest...)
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
