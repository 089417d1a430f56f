package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"metastore/internal/config"
	"metastore/internal/server"
)

var portFlags = []settingFlag{
	{"host", "", "`address` to listen on", config.Host},
	{"port", "p", "`port` for Thrift", config.Port},
	{"http-port", "", "`port` for /healthz and /readyz; 0 turns it off", config.HTTPPort},
}

func serveCommand() *cobra.Command {
	command := &cobra.Command{Use: "serve", Short: "Serve the catalog over Thrift", Args: cobra.NoArgs}
	read := addSettingFlags(command.Flags(), portFlags...)
	verbose := command.Flags().BoolP("verbose", "v", false, "log every call")
	command.RunE = func(command *cobra.Command, _ []string) error {
		settings, err := read()
		if err != nil {
			return err
		}
		return serve(command, server.Options{Settings: settings, Log: newLogger(command.ErrOrStderr(), *verbose)})
	}
	return command
}

func serve(command *cobra.Command, options server.Options) error {
	ctx, restoreSignals := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer restoreSignals()
	running, err := server.Start(ctx, options)
	if err != nil {
		return err
	}
	<-ctx.Done()
	restoreSignals() // A second signal ends the process at once.
	return running.Stop()
}
