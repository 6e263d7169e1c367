package remote

import (
	"bytes"
	"io"
	"strings"
	"sync"
)

// lastWords is the standard error of ssh. It passes on the launcher's news, and
// keeps the last lines to explain a failure.
type lastWords struct {
	dialer Dialer

	mu       sync.Mutex
	terminal io.Writer
	lines    []string
	open     []byte // a line that has not ended
	loggedIn bool
	hasNews  bool
}

func (w *lastWords) Write(data []byte) (int, error) {
	const keptLines, longestLine = 6, 1000
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.terminal != nil && !w.loggedIn && !bytes.Contains(data, []byte(mark)) {
		_, _ = w.terminal.Write(data)
	}
	for piece := range bytes.Lines(data) {
		w.open = append(w.open, piece[:min(len(piece), longestLine-len(w.open))]...)
		if piece[len(piece)-1] != '\n' {
			break
		}
		line := strings.TrimSpace(string(w.open))
		w.open = w.open[:0]
		if word, details := parseLine(line); word == saysProgress {
			line, w.hasNews = details, true
			w.dialer.Tell(details)
		}
		if line != "" {
			w.lines = append(w.lines[max(0, len(w.lines)+1-keptLines):], line)
		}
	}
	return len(data), nil
}

func (w *lastWords) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *lastWords) logIn()  { w.locked(func() { w.loggedIn = true }) }
func (w *lastWords) forget() { w.locked(func() { w.lines, w.open = nil, nil }) }

// launch says that the launcher has started, unless its own news came first.
func (w *lastWords) launch() {
	w.locked(func() {
		if !w.hasNews {
			w.dialer.Tell("Waiting for " + w.dialer.Launch)
		}
	})
}

func (w *lastWords) isLoggedIn() (is bool) {
	w.locked(func() { is = w.loggedIn })
	return is
}

func (w *lastWords) String() (text string) {
	w.locked(func() { text = strings.TrimSpace(strings.Join(w.lines, "\n") + "\n" + string(w.open)) })
	return text
}
