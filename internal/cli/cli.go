// Package cli is the command line.
package cli

import (
	"context"
	"io"

	"github.com/prvlens/prvlens/internal/paramedir"
)

// Main runs the program.
func Main(args []string, stdout, stderr io.Writer) int {
	return paramedir.Run(context.Background(), args[2:], stdout, stderr)
}
