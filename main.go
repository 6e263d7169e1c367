// Prvlens shows and analyses Paraver traces. Run it with --help for its commands.
package main

import (
	"os"

	"github.com/prvlens/prvlens/internal/app/cli"
)

func main() { os.Exit(cli.Main(os.Args, os.Stdout, os.Stderr)) }
