package cli

import "github.com/spf13/cobra"

func metatoolCommand() *cobra.Command { return &cobra.Command{Use: "metatool", Hidden: true} }
