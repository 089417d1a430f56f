// Package cli is the command line. It turns arguments into calls of the other packages.
package cli

import (
	"fmt"
	"io"
	"regexp"

	"github.com/spf13/cobra"
)

// secrets finds passwords in the arguments that an error about the command line quotes.
var secrets = regexp.MustCompile(`(?i)(password=)[^\s"]+|(//[^\s/:]*:)\S*(@)`)

// Run executes a command line and returns the exit status.
func Run(args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{Use: "metastore", Short: "A Hive-compatible metastore server", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(serveCommand(), schematoolCommand(), metatoolCommand(), versionCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.Execute(); err != nil {
		_, _ = fmt.Fprintln(stderr, "metastore:", secrets.ReplaceAllString(err.Error(), "$1$2***$3"))
		return 1
	}
	return 0
}
