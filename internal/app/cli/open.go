package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/prvlens/prvlens/internal/app/engine"
)

// withTrace loads a trace, showing progress on a terminal, and calls use.
func withTrace(cmd *cobra.Command, path string, use func(*engine.Snapshot) error) error {
	bar := newProgressBar(cmd.ErrOrStderr(), filepath.Base(path))
	defer bar.clear()
	cmd.SetOut(bar.clearing(cmd.OutOrStdout()))
	handle := engine.Open(cmd.Context(), path, engine.Options{Notify: bar.show})
	defer func() { _ = handle.Close() }() // it was only read
	snapshot, err := handle.Wait()
	if err != nil {
		return fail(err)
	}
	return use(snapshot)
}

func isTerminal(out io.Writer) bool {
	if w, ok := out.(clearingWriter); ok {
		out = w.out
	}
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func warn(cmd *cobra.Command, warnings []string) {
	for _, w := range warnings {
		cmd.PrintErrln("warning:", harmless(w))
	}
}

// harmless keeps the labels that a message quotes from steering the terminal.
func harmless(message string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, message)
}
