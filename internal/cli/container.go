package cli

import (
	"cmp"
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// containerCommand takes no flags, because the image's health check would not see them.
func containerCommand() *cobra.Command {
	return &cobra.Command{Use: "container", Short: "Set up or upgrade the schema and serve, as Hive's image does", Args: cobra.NoArgs, RunE: runContainer}
}

func runContainer(command *cobra.Command, _ []string) error {
	if service := cmp.Or(os.Getenv("SERVICE_NAME"), "metastore"); service != "metastore" {
		return fmt.Errorf("SERVICE_NAME is %q, but the only service here is metastore", service)
	}
	if path := os.Getenv("RUN_AS_OWNER_OF"); path != "" {
		if err := becomeOwnerOf(path); err != nil {
			return fmt.Errorf("RUN_AS_OWNER_OF: %w", err)
		}
	}
	settings, err := addSettingFlags(new(pflag.FlagSet))()
	if err != nil {
		return err
	}
	return serve(command, settings, serveMode{verbose: os.Getenv("VERBOSE") == "true", upgrade: cmp.Or(os.Getenv("IS_RESUME"), "false") == "false"})
}

// becomeOwnerOf gives up root for the user and group of a folder, whose ids a compose file cannot know.
func becomeOwnerOf(path string) error {
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	user, group := int(stat.Uid), int(stat.Gid)
	if os.Getuid() == user {
		return nil
	}
	if err := cmp.Or(syscall.Setgroups(nil), syscall.Setgid(group), syscall.Setuid(user)); err != nil {
		return fmt.Errorf("only root can become user %d, who owns %s: %w", user, path, err)
	}
	return nil
}
