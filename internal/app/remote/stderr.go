package remote

import (
	"bytes"
	"strings"
	"sync"
)

// A stderrLog takes the standard error of ssh. It passes on the launcher's
// messages, and keeps the last lines to explain a failure.
type stderrLog struct {
	dialer Dialer

	mu            sync.Mutex
	lines         []string
	remarks       []string // the last lines that no question has shown
	partial       []byte   // a line that has not ended
	loggedIn      bool
	launcherWrote bool
}

func (l *stderrLog) Write(data []byte) (int, error) {
	const maxLineLength = 1000
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dialer.Terminal != nil && !l.loggedIn && !bytes.Contains(data, []byte(mark)) {
		_, _ = l.dialer.Terminal.Write(data)
	}
	for piece := range bytes.Lines(data) {
		room := maxLineLength - len(l.partial)
		l.partial = append(l.partial, piece[:min(len(piece), room)]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			l.addLine(strings.TrimSpace(string(l.partial)))
			l.partial = l.partial[:0]
		}
	}
	return len(data), nil
}

func (l *stderrLog) addLine(line string) {
	const maxLines = 6
	const maxRemarks = 40
	if word, details := parseLine(line); word == saysProgress {
		line = details
		l.launcherWrote = true
		l.dialer.Tell(details)
	}
	if line == "" {
		return
	}
	l.lines = append(l.lines, line)
	if len(l.lines) > maxLines {
		l.lines = l.lines[1:]
	}
	l.remarks = append(l.remarks, line)
	if len(l.remarks) > maxRemarks {
		l.remarks = l.remarks[1:]
	}
}

// takeRemarks returns the lines since its last call.
func (l *stderrLog) takeRemarks() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	remarks := strings.Join(l.remarks, "\n")
	l.remarks = nil
	return remarks
}

// setLoggedIn ends the copying to the terminal, which is for ssh's own prompts.
func (l *stderrLog) setLoggedIn() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.loggedIn = true
}

func (l *stderrLog) isLoggedIn() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.loggedIn
}

// tellLaunch says that the launcher has started, unless a message of its own came first.
func (l *stderrLog) tellLaunch() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.launcherWrote {
		l.dialer.Tell("Waiting for " + l.dialer.Launch)
	}
}

// reset drops the lines so far, which would not explain a later failure.
func (l *stderrLog) reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = nil
	l.partial = nil
}

// String returns the last lines.
func (l *stderrLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.TrimSpace(strings.Join(l.lines, "\n") + "\n" + string(l.partial))
}
