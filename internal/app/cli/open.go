package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/prvlens/prvlens/internal/app/engine"
)

// withTrace loads a trace, showing progress on a terminal, and calls use.
func withTrace(cmd *cobra.Command, path string, use func(*engine.Snapshot) error) error {
	handle := engine.Open(cmd.Context(), path, engine.Options{Notify: progress(cmd.ErrOrStderr(), filepath.Base(path))})
	defer func() { _ = handle.Close() }() // it was only read
	snapshot, err := handle.Wait()
	if err != nil {
		return fail(err)
	}
	return use(snapshot)
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progress returns the function that draws a bar, once loading has taken a while.
func progress(out io.Writer, name string) func(engine.Status) {
	if !isTerminal(out) {
		return nil
	}
	const delay = 200 * time.Millisecond
	var bar *progressbar.ProgressBar
	start := time.Now()
	return func(s engine.Status) {
		if bar == nil && s.Loading() && s.Total > 0 && time.Since(start) > delay {
			bar = progressbar.NewOptions64(s.Total,
				progressbar.OptionSetWriter(out),
				progressbar.OptionSetDescription(name),
				progressbar.OptionShowBytes(true),
				progressbar.OptionThrottle(80*time.Millisecond),
				progressbar.OptionClearOnFinish(),
			)
		}
		if bar == nil {
			return
		}
		// A bar that cannot be drawn is no reason to stop.
		if s.Loading() {
			_ = bar.Set64(s.Done)
		} else {
			_ = bar.Finish()
		}
	}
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
