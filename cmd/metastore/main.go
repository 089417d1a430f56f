// Command metastore is a Hive-compatible metastore server.
package main

import (
	"os"

	"metastore/internal/cli"
)

func main() { os.Exit(cli.Run(cli.Arguments(os.Args[0], os.Args[1:]), os.Stdout, os.Stderr)) }
