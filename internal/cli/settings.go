package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"metastore/internal/config"
)

// databaseVariable keeps a password out of the process list.
const databaseVariable = "METASTORE_DATABASE"

// settingFlag is a flag that stands for a setting, and wins over --hiveconf.
type settingFlag struct {
	name, shorthand, usage string
	setting                *config.Setting
}

// catalogFlags belong to every command that opens the catalog.
var catalogFlags = []settingFlag{
	{"database", "", "SQLite file, or postgres://, mysql:// or JDBC `URL`; also $" + databaseVariable, config.Database},
	{"warehouse", "", "`directory` or URI for tables that name no location", config.Warehouse},
}

// addSettingFlags adds catalogFlags and more. It returns what reads the settings once the flags are parsed.
func addSettingFlags(flags *pflag.FlagSet, more ...settingFlag) func() (config.Values, error) {
	declared := append(more, catalogFlags...)
	for _, flag := range declared {
		flags.StringP(flag.name, flag.shorthand, flag.setting.Default, flag.usage)
	}
	properties := flags.StringArray("hiveconf", nil, "a setting as `name=value`; may be repeated")
	return func() (config.Values, error) { return readSettings(*properties, flags, declared) }
}

func readSettings(properties []string, flags *pflag.FlagSet, declared []settingFlag) (values config.Values, err error) {
	if database, set := os.LookupEnv(databaseVariable); set {
		values = config.Of(map[string]string{config.Database.Name: database})
	}
	for _, property := range properties {
		name, value, found := strings.Cut(property, "=")
		if !found {
			return values, errors.New("--hiveconf takes name=value")
		}
		setting := config.Find(strings.TrimSpace(name))
		if setting == nil { // It might ask for protection, which must not be passed over in silence.
			return values, fmt.Errorf("the setting %q is not supported", name)
		}
		if values, err = values.With(setting, strings.TrimSpace(value)); err != nil {
			return values, err
		}
	}
	for _, flag := range declared {
		if flags.Changed(flag.name) {
			if values, err = values.With(flag.setting, flags.Lookup(flag.name).Value.String()); err != nil {
				return values, fmt.Errorf("--%s: %w", flag.name, err)
			}
		}
	}
	return values, nil
}
