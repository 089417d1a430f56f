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

func withoutSecrets(err error) string { return secrets.ReplaceAllString(err.Error(), "$1$2***$3") }

// Run executes a command line and returns the exit status.
func Run(args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{Use: "metastore", Short: "A Hive-compatible metastore server", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(serveCommand(), schematoolCommand(), metatoolCommand(), configCommand(), healthCommand(), benchCommand(), containerCommand(), versionCommand())
	root.SetArgs(respell(args))
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		_, _ = fmt.Fprintln(stderr, "metastore:", withoutSecrets(err))
	}
	return 1
}

// errReported ends a command that has printed its failure in its own words.
var errReported = errors.New("the failure has been reported")
