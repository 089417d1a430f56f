package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"metastore/internal/bench"
)

func benchCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "bench URI [URI]", Short: "Time one metastore, or compare two, through Thrift", Args: cobra.RangeArgs(1, 2),
		Example: "  metastore bench thrift://hive:9083 thrift://localhost:9083",
	}
	var options bench.Options
	flags := command.Flags()
	flags.IntVar(&options.Tables, "tables", 300, "tables to read and alter")
	flags.IntVar(&options.Columns, "columns", 24, "columns of each table")
	flags.IntVar(&options.Partitions, "partitions", 5000, "partitions of the large table")
	flags.IntVar(&options.Statistics, "statistics", 1000, "partitions of the table that has column statistics")
	flags.IntVar(&options.Batch, "batch", 200, "partitions that one call adds, alters or drops")
	flags.IntVar(&options.Clients, "clients", 16, "clients that work at once")
	flags.StringVar(&options.KeyType, "key-type", "string", "the type of the first partition key: string, date or int")
	flags.DurationVar(&options.Time, "time", time.Second, "how long to time each operation on each server")
	flags.DurationVar(&options.WarmUp, "warm-up", 10*time.Second, "the longest warm-up of each operation on each server")
	flags.StringVar(&options.Only, "only", "", "a regular expression for the operations to run")
	flags.StringVar(&options.Skip, "skip", "", "a regular expression for the operations to leave out")
	flags.StringVar(&options.Analyze, "analyze", "", "a shell command to run early in the loading and after it, such as the database's ANALYZE")
	command.RunE = func(command *cobra.Command, uris []string) error {
		signal.Ignore(syscall.SIGPIPE) // Ctrl-C ends the reader of a pipe too, before the clean-up.
		ctx, restoreSignals := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer restoreSignals()
		defer context.AfterFunc(ctx, func() {
			restoreSignals()
			command.PrintErrln("Cleaning up after the call in hand. Interrupt again to leave the databases behind.")
		})()
		return bench.Run(ctx, uris, options, command.OutOrStdout(), command.ErrOrStderr())
	}
	return command
}
