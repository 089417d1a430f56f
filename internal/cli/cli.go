// Package cli is the command line. It turns arguments into calls of the other packages.
package cli

import (
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/spf13/cobra"
)

// secrets finds passwords in the arguments that an error about the command line quotes.
var secrets = regexp.MustCompile(`(?i)((?:password|\.key|\.token)=)[^\s"]+|(//[^\s/:]*:)\S*(@)`)

// Run executes a command line and returns the exit status.
func Run(args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{Use: "metastore", Short: "A Hive-compatible metastore server", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(serveCommand(), schematoolCommand(), metatoolCommand(), configCommand(), healthCommand(), containerCommand(), versionCommand())
	root.SetArgs(respell(args))
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if !errors.As(err, new(reportedError)) {
		_, _ = fmt.Fprintln(stderr, "metastore:", secrets.ReplaceAllString(err.Error(), "$1$2***$3"))
	}
	return 1
}

// reportedError is one that its command has already printed in its own words.
type reportedError interface{ ExitQuietly() }
