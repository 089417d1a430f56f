package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"time"

	"github.com/spf13/cobra"

	"metastore/internal/client"
	"metastore/internal/config"
)

const healthTimeout = 5 * time.Second

func healthCommand() *cobra.Command {
	command := &cobra.Command{Use: "health", Short: "Check that the server with these settings and its database answer", Args: cobra.NoArgs}
	read := addSettingFlags(command.Flags(), portFlags...)
	command.RunE = func(command *cobra.Command, _ []string) error {
		settings, err := read()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(command.Context(), healthTimeout)
		defer cancel()
		address := net.JoinHostPort(settings.Get(config.Host), settings.Get(config.Port))
		if err := probe(ctx, address); err != nil {
			return fmt.Errorf("the server at %s is not healthy: %w", address, cmp.Or(ctx.Err(), err))
		}
		_, err = fmt.Fprintln(command.OutOrStdout(), "ok")
		return err
	}
	return command
}

// probe makes a call that reads the database. It goes by Thrift, as the HTTP port may be off.
func probe(ctx context.Context, address string) error {
	server, err := client.Dial(ctx, address)
	if err != nil {
		return err
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Thrift's reads do not watch ctx.
	_, err = server.GetMetastoreDbUUID(ctx)
	return err
}
