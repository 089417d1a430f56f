package cli

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"metastore/internal/config"
)

// settingFlag is a flag that stands for a setting, and wins over every other source.
type settingFlag struct {
	name, shorthand string
	usage           string // if it is not the setting's
	setting         *config.Setting
}

// catalogFlags belong to every command that opens the catalog.
var catalogFlags = []settingFlag{{name: "database", setting: config.Database}, {name: "warehouse", setting: config.Warehouse}}

// addSettingFlags adds catalogFlags and more. It returns what reads the settings once the flags are parsed.
func addSettingFlags(flags *pflag.FlagSet, more ...settingFlag) func() (config.Values, error) {
	declared := append(more, catalogFlags...)
	for _, flag := range declared {
		flags.StringP(flag.name, flag.shorthand, flag.setting.Default, cmp.Or(flag.usage, flag.setting.Usage))
	}
	confDir := flags.String("conf-dir", "", "`folder` to search first for hive-site.xml, metastore-site.xml and Hadoop's files")
	hiveconf := flags.StringArray("hiveconf", nil, "a setting as `name=value`; may be repeated; see 'metastore config --help'")
	return func() (config.Values, error) {
		if flags.Changed("conf-dir") && *confDir == "" {
			return config.Values{}, errors.New("--conf-dir is empty")
		}
		sources := config.Sources{Env: environment(), ConfDir: *confDir, Hiveconf: *hiveconf}
		sources.Program, _ = os.Executable() // Without it, there is one folder less to search.
		if flags.Lookup("port") != nil {
			sources.BarePort = flags.Arg(0)
		}
		for _, flag := range declared {
			if given := flags.Lookup(flag.name); given.Changed {
				sources.Flags = append(sources.Flags, config.Flag{Name: "--" + flag.name, Value: given.Value.String(), Setting: flag.setting})
			}
		}
		return config.Load(sources)
	}
}

func environment() map[string]string {
	variables := map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	return variables
}

// atMostAPort accepts the bare port number that old scripts give Hive. It quotes no other
// argument, as that may be the rest of a password with a space in it.
func atMostAPort(_ *cobra.Command, args []string) error {
	for i, arg := range args {
		if _, err := strconv.ParseUint(arg, 10, 16); err != nil || i > 0 {
			return errors.New("the only argument without a flag is a port number; a database follows --database, and a setting --hiveconf")
		}
	}
	return nil
}
