package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/server"
)

var portFlags = []settingFlag{
	{name: "host", setting: config.Host},
	{name: "port", shorthand: "p", setting: config.Port},
	{name: "http-port", setting: config.HTTPPort},
}

func serveCommand() *cobra.Command {
	command := &cobra.Command{Use: "serve [port]", Short: "Serve the catalog over Thrift", Args: atMostAPort}
	read := addSettingFlags(command.Flags(), portFlags...)
	verbose := command.Flags().BoolP("verbose", "v", false, "log every call")
	command.RunE = func(command *cobra.Command, _ []string) error {
		settings, err := read()
		if err != nil {
			return err
		}
		return serve(command, server.Options{Settings: settings, Log: newLogger(command.ErrOrStderr(), *verbose, settings)})
	}
	return command
}

func serve(command *cobra.Command, options server.Options) error {
	if err := options.Settings.Unsupported(); err != nil {
		return err
	}
	if files := options.Settings.Files(); len(files) > 0 {
		options.Log.Info("read the settings", zap.Strings("files", files))
	}
	for _, warning := range options.Settings.Warnings() {
		options.Log.Warn(warning)
	}
	signal.Ignore(syscall.SIGPIPE) // The end of the log's reader is not the server's.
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
