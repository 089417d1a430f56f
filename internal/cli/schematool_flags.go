package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"metastore/internal/config"
	"metastore/internal/store"
)

// schemaFlag takes a value if its usage names one in backquotes.
type schemaFlag struct{ name, usage string }

// schemaAction is a flag of which a command line has exactly one.
type schemaAction struct {
	schemaFlag
	run          func(t *schematool, value string, given arguments) error
	needs, takes []string
}

func plain(run func(*schematool) error) func(*schematool, string, arguments) error {
	return func(t *schematool, _ string, _ arguments) error { return run(t) }
}

func withVersion(run func(*schematool, store.Version) error) func(*schematool, string, arguments) error {
	return func(t *schematool, value string, _ arguments) error {
		version, err := store.ParseVersion(value)
		if err != nil {
			return err
		}
		return run(t, version)
	}
}

var schemaActions = []schemaAction{
	{schemaFlag: schemaFlag{"initSchema", "create the schema, unless it is there"}, run: plain((*schematool).initLatest)},
	{schemaFlag: schemaFlag{"initSchemaTo", "create a `version` of the schema"}, run: withVersion((*schematool).initTo)},
	{schemaFlag: schemaFlag{"upgradeSchema", "upgrade the schema"}, run: plain((*schematool).upgrade)},
	{schemaFlag: schemaFlag{"upgradeSchemaFrom", "upgrade from the recorded version, whichever `version` is given"},
		run: withVersion(func(t *schematool, _ store.Version) error { return t.upgrade() })},
	{schemaFlag: schemaFlag{"initOrUpgradeSchema", "create or upgrade the schema"}, run: plain((*schematool).initOrUpgrade)},
	{schemaFlag: schemaFlag{"info", "print the program's version of the schema, and the database's"}, run: plain((*schematool).info)},
	{schemaFlag: schemaFlag{"validate", "search the database for damage"},
		run: func(t *schematool, _ string, given arguments) error { return t.validate(given.value("servers")) }},
	{schemaFlag{"createCatalog", "create the catalog of this `name`"}, (*schematool).createCatalog,
		[]string{"catalogLocation"}, []string{"catalogDescription", "ifNotExists"}},
	{schemaFlag{"alterCatalog", "change the catalog of this `name`"}, (*schematool).alterCatalog,
		nil, []string{"catalogLocation", "catalogDescription"}},
	{schemaFlag{"mergeCatalog", "move all databases out of the catalog of this `name`"}, (*schematool).mergeCatalog,
		[]string{"toCatalog"}, nil},
	{schemaFlag{"moveDatabase", "move the database of this `name` to another catalog"}, (*schematool).moveDatabase,
		[]string{"fromCatalog", "toCatalog"}, nil},
	{schemaFlag{"moveTable", "move the table of this `name` to another database"}, (*schematool).moveTable,
		[]string{"fromCatalog", "toCatalog", "fromDatabase", "toDatabase"}, nil},
}

// actionFlags go only with the actions that need or take them.
var actionFlags = []schemaFlag{
	{"catalogLocation", "the catalog's `URI`"},
	{"catalogDescription", "the catalog's description, as one `text`"},
	{"ifNotExists", "succeed if the catalog is there already"},
	{"fromCatalog", "the `name` of the catalog to move from"},
	{"toCatalog", "the `name` of the catalog to move to"},
	{"fromDatabase", "the `name` of the database to move from"},
	{"toDatabase", "the `name` of the database to move to"},
}

var generalFlags = []schemaFlag{
	{"dbType", "fail unless the database is of this `type`: postgres, mysql, or derby or sqlite for a file"},
	{"dbOpts", "`options` for Hive's scripts; ignored"},
	{"servers", "for -validate, the `scheme://authority,...` that remote locations must have"},
	{"dryRun", "say what would be done, and change nothing"},
	{"verbose", "print the SQL of migrations"},
	{"help", "print this text"},
}

var connectionFlags = []settingFlag{
	{name: "url", usage: "the database's `URL`, in place of the settings'", setting: config.Database},
	{name: "driver", usage: "the Java `class` that the URL was written for", setting: config.DatabaseDriver},
	{name: "userName", usage: "the database's `user`, in place of the settings'", setting: config.DatabaseUser},
	{name: "passWord", usage: "that user's `password`, in place of the settings'", setting: config.DatabasePassword},
}

var unsupportedSchemaFlags = []string{
	"createUser", "hiveUser", "hivePassword", "hiveDb", "createLogsTable", "retentionPeriod", "dropAllDatabases", "yes", "rebuildIndexes", "metaDbType",
}

func newSchemaArguments() (arguments, func() (config.Values, error)) {
	flags := pflag.NewFlagSet("schematool", pflag.ContinueOnError)
	flags.SortFlags = false
	var declared []schemaFlag
	for _, action := range schemaActions {
		declared = append(declared, action.schemaFlag)
	}
	for _, flag := range slices.Concat(declared, actionFlags, generalFlags) {
		if strings.Contains(flag.usage, "`") {
			flags.String(flag.name, "", flag.usage)
		} else {
			flags.Bool(flag.name, false, flag.usage)
		}
	}
	flags.Lookup("help").Shorthand = "h"
	return arguments{flags, unsupportedSchemaFlags}, addSettingFlags(flags, connectionFlags...)
}

// action returns the one that was given, if it has the flags that go with it and no others.
func (a arguments) action() (*schemaAction, error) {
	chosen := slices.DeleteFunc(slices.Clone(schemaActions), func(action schemaAction) bool { return !a.has(action.name) })
	if len(chosen) != 1 {
		return nil, errors.New("give exactly one action, such as -initSchema or -info")
	}
	action := &chosen[0]
	for _, flag := range actionFlags {
		switch needed := slices.Contains(action.needs, flag.name); {
		case needed && strings.TrimSpace(a.value(flag.name)) == "":
			return nil, fmt.Errorf("-%s needs -%s", action.name, flag.name)
		case !needed && a.has(flag.name) && !slices.Contains(action.takes, flag.name):
			return nil, fmt.Errorf("-%s does not go with -%s", flag.name, action.name)
		}
	}
	return action, nil
}

func (a arguments) printUsage(out io.Writer) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	headings := map[string]string{schemaActions[0].name: "\nActions:\n", actionFlags[0].name: "\nOptions:\n"}
	_, _ = fmt.Fprintln(table, "Usage: metastore schematool ACTION [OPTION]...")
	a.flags.VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		_, _ = fmt.Fprintf(table, "%s  -%s %s\t%s\n", headings[flag.Name], flag.Name, value, usage)
	})
	_ = table.Flush()
}
