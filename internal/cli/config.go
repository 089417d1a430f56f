package cli

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/warehouse"
)

func configCommand() *cobra.Command {
	command := &cobra.Command{Use: "config [port]", Short: "Print each setting in force and its source", Args: atMostAPort}
	command.Long = command.Short + ", as serve would read them. Secrets are hidden,\n" +
		"and the database is not opened. These are the settings, with their defaults.\n" + config.Help()
	read := addSettingFlags(command.Flags(), portFlags...)
	command.RunE = func(command *cobra.Command, _ []string) error {
		settings, err := read()
		if err != nil {
			return err
		}
		if err := printSettings(command.OutOrStdout(), settings); err != nil {
			return err
		}
		for _, warning := range settings.Warnings() {
			command.PrintErrln("warning:", warning)
		}
		_, err = store.KindOf(settings)
		return errors.Join(settings.Unsupported(), err, checkWarehouse(settings))
	}
	return command
}

func checkWarehouse(settings config.Values) error {
	files, err := warehouse.New(settings)
	if err != nil {
		return fmt.Errorf("the warehouse is not valid: %w", err)
	}
	return files.Close()
}

func printSettings(out io.Writer, settings config.Values) error {
	var lines strings.Builder
	for _, file := range settings.Files() {
		fmt.Fprintf(&lines, "# read %s\n", oneLine(file))
	}
	for _, entry := range settings.Entries() {
		fmt.Fprintf(&lines, "%s\t%s=%s\n", oneLine(entry.Source), oneLine(entry.Name), oneLine(entry.Value))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, lines.String()); err != nil {
		return err
	}
	return table.Flush()
}

func oneLine(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
