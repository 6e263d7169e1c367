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
	file := fileOf(out)
	return file != nil && term.IsTerminal(int(file.Fd()))
}

// terminalWidth returns the columns of a terminal, and 0 for any other output.
func terminalWidth(out io.Writer) int {
	if !isTerminal(out) {
		return 0
	}
	width, _, _ := term.GetSize(int(fileOf(out).Fd())) // The width is 0 on an error.
	return width
}

// fileOf returns the file that a writer writes to, or nil.
func fileOf(out io.Writer) *os.File {
	if w, ok := out.(clearingWriter); ok {
		out = w.out
	}
	file, _ := out.(*os.File)
	return file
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
