package cli

import "github.com/spf13/cobra"

func schematoolCommand() *cobra.Command { return &cobra.Command{Use: "schematool", Hidden: true} }
