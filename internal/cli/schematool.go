package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"metastore/internal/config"
	"metastore/internal/store"
)

// schematool is one run of the command. Start-up scripts search what it prints for Hive's words.
type schematool struct {
	ctx             context.Context
	settings        config.Values
	out, errOut     io.Writer
	dryRun, verbose bool
	schema          store.Schema
}

func schematoolCommand() *cobra.Command {
	command := &cobra.Command{Use: "schematool", Short: "Create, upgrade or check the schema, with the flags of Hive's schematool", DisableFlagParsing: true}
	given, readSettings := newSchemaArguments()
	command.SetHelpFunc(func(command *cobra.Command, _ []string) { given.printUsage(command.OutOrStdout()) })
	command.RunE = func(command *cobra.Command, args []string) error {
		t := &schematool{ctx: command.Context(), out: command.OutOrStdout(), errOut: command.ErrOrStderr()}
		if err := t.execute(args, given, readSettings); err != nil {
			t.warn(withoutSecrets(err))
			t.warn("*** schemaTool failed ***")
			return errReported
		}
		return nil
	}
	return command
}

func (t *schematool) execute(args []string, given arguments, readSettings func() (config.Values, error)) error {
	strays, err := given.parse(args)
	if given.has("help") {
		given.printUsage(t.out)
		return nil
	}
	var action *schemaAction
	if err == nil {
		action, err = given.action()
	}
	if err == nil && strays > 0 {
		err = t.passOverStrays(given)
	}
	if err != nil {
		return fmt.Errorf("%w; see `metastore schematool -help`", err)
	}
	if t.settings, err = readSettings(); err != nil {
		return err
	}
	if err := checkDBType(given, t.settings); err != nil {
		return err
	}
	t.dryRun, t.verbose = given.has("dryRun"), given.has("verbose")
	if err := t.run(func(t *schematool) error { return action.run(t, given.value(action.name), given) }); err != nil {
		return err
	}
	t.say("schemaTool completed")
	return nil
}

// passOverStrays ignores arguments without a flag, as Hive does. Without -dbType, one might be meant as the database.
func (t *schematool) passOverStrays(given arguments) error {
	if !given.has("dbType") {
		return errors.New("an argument belongs to no flag")
	}
	t.warn("Ignoring the arguments that belong to no flag")
	return nil
}

// dbTypes has the kind of database for each -dbType. SQLite takes the place of Hive's embedded Derby.
var dbTypes = map[string]string{"derby": "sqlite", "sqlite": "sqlite", "postgres": "postgres", "mysql": "mysql"}

// checkDBType keeps a script whose settings were not found from setting up a file in place of its database.
func checkDBType(given arguments, settings config.Values) error {
	if !given.has("dbType") {
		return nil
	}
	name := strings.ToLower(given.value("dbType"))
	if dbTypes[name] == "" {
		return errors.New("this -dbType is not supported; use postgres, mysql, or derby or sqlite for a SQLite file")
	}
	kind, err := store.KindOf(settings)
	if err != nil || kind == dbTypes[name] {
		return err
	}
	if _, named := settings.Lookup(config.Database); !named {
		return fmt.Errorf("-dbType is %s, but no setting names a database; give -url or %s", name, config.Database.Name)
	}
	return fmt.Errorf("-dbType is %s, but the settings name a %s database", name, kind)
}

func (t *schematool) run(action func(*schematool) error) (err error) {
	if t.schema, err = store.ReadSchema(t.ctx, t.settings); err != nil {
		return err
	}
	t.say("Metastore connection URL:\t %s", t.schema.Database())
	return action(t)
}

func (t *schematool) say(format string, args ...any) { _, _ = fmt.Fprintf(t.out, format+"\n", args...) }

func (t *schematool) warn(text string) { _, _ = fmt.Fprintln(t.errOut, text) }
