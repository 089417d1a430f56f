package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store"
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
		return serve(command, settings, serveMode{verbose: *verbose})
	}
	return command
}

type serveMode struct{ verbose, upgrade bool }

func serve(command *cobra.Command, settings config.Values, mode serveMode) error {
	if err := settings.Unsupported(); err != nil {
		return err
	}
	log := newLogger(command.ErrOrStderr(), mode.verbose, settings)
	if files := settings.Files(); len(files) > 0 {
		log.Info("read the settings", zap.Strings("files", files))
	}
	for _, warning := range settings.Warnings() {
		log.Warn(warning)
	}
	limitMemory(os.DirFS("/"))
	paceCollector()
	signal.Ignore(syscall.SIGPIPE) // The end of the log's reader is not the server's.
	ctx, restoreSignals := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer restoreSignals()
	if err := store.Await(ctx, settings, func(err error) { log.Warn("waiting for the database", zap.Error(err)) }); err != nil {
		return err
	}
	if mode.upgrade {
		if err := upgradeSchema(ctx, settings, command.OutOrStdout()); err != nil {
			return fmt.Errorf("the schema step failed: %w", err)
		}
	}
	running, err := server.Start(ctx, server.Options{Settings: settings, Log: log})
	if err != nil {
		return err
	}
	<-ctx.Done()
	restoreSignals() // A second signal ends the process at once.
	return running.Stop()
}
