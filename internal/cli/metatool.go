package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"metastore/internal/catalog"
	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/warehouse"
)

var unsupportedMetatoolFlags = []string{"executeJDOQL", "listExtTblLocs", "diffExtTblLocs", "metadataSummary", "dedupColumns", "prepareAcidUpgrade"}

func metatoolCommand() *cobra.Command {
	command := &cobra.Command{Use: "metatool", Short: "List or rewrite locations, with the flags of Hive's metatool", DisableFlagParsing: true}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Bool("listFSRoot", false, "print the locations of all databases")
	flags.String("updateLocation", "", "given the URIs `NEW OLD`, point all that lies in OLD at NEW; no files move")
	flags.Bool("dryRun", false, "say what -updateLocation would do, and change nothing")
	flags.String("serdePropKey", "", "also rewrite the SerDe property with this `key`")
	flags.String("tablePropKey", "", "also rewrite the table property with this `key`")
	flags.BoolP("help", "h", false, "print this text")
	given, readSettings := arguments{flags, unsupportedMetatoolFlags}, addSettingFlags(flags)
	command.RunE = func(command *cobra.Command, args []string) error {
		relocation, err := parseMetatool(given, args)
		if given.has("help") {
			return command.Help()
		}
		if err != nil {
			return fmt.Errorf("%w; see `metastore metatool -help`", err)
		}
		settings, err := readSettings()
		if err != nil {
			return err
		}
		return runMetatool(command, settings, relocation)
	}
	return command
}

// parseMetatool returns nil for -listFSRoot.
func parseMetatool(given arguments, args []string) (*catalog.Relocation, error) {
	args, old := takeOldLocation(args)
	switch strays, err := given.parse(args); {
	case err != nil:
		return nil, err
	case strays > 0:
		return nil, errors.New("an argument belongs to no flag")
	case given.has("listFSRoot") == given.has("updateLocation"):
		return nil, errors.New("give exactly one of -listFSRoot and -updateLocation")
	case given.has("listFSRoot") && slices.ContainsFunc([]string{"dryRun", "serdePropKey", "tablePropKey"}, given.has):
		return nil, errors.New("-dryRun, -serdePropKey and -tablePropKey go only with -updateLocation")
	case given.has("listFSRoot"):
		return nil, nil
	case old == "":
		return nil, errors.New("-updateLocation takes two locations: the new one, and then the old one")
	}
	rebase, err := warehouse.NewRebase(old, given.value("updateLocation"))
	return &catalog.Relocation{Rebase: rebase, TableKey: given.value("tablePropKey"), SerdeKey: given.value("serdePropKey"), DryRun: given.has("dryRun")}, err
}

// takeOldLocation removes the second value of -updateLocation, as a flag can have only one.
func takeOldLocation(args []string) (rest []string, old string) {
	i := slices.IndexFunc(args, func(arg string) bool { return arg == "-updateLocation" || arg == "--updateLocation" })
	if i < 0 || i+2 >= len(args) || flagName(args[i+1]) != "" || flagName(args[i+2]) != "" {
		return args, ""
	}
	return slices.Concat(args[:i+2], []string{""}, args[i+3:]), args[i+2] // The other arguments keep their numbers.
}

func runMetatool(command *cobra.Command, settings config.Values, relocation *catalog.Relocation) error {
	ctx, out, errOut := command.Context(), command.OutOrStdout(), command.ErrOrStderr()
	schema, err := store.ReadSchema(ctx, settings)
	if err != nil {
		return err
	}
	return useCatalog(ctx, schema, settings, newLogger(errOut, false, settings), func(c *catalog.Catalog) error {
		if relocation == nil {
			return listRoots(ctx, c, out)
		}
		done, err := c.Relocate(ctx, *relocation)
		if err != nil {
			return err
		}
		if done.IcebergTables > 0 {
			_, _ = fmt.Fprintf(errOut, "Warning: the metadata files of Iceberg tables still name the old location. Tables affected: %d\n", done.IcebergTables)
		}
		return printRelocated(out, *relocation, done)
	})
}

func listRoots(ctx context.Context, c *catalog.Catalog, out io.Writer) error {
	locations, err := c.DatabaseLocations(ctx)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, "Listing FS Roots..")
	for i := 0; i < len(locations) && err == nil; i++ {
		_, err = fmt.Fprintln(out, warehouse.Redact(locations[i]))
	}
	return err
}
