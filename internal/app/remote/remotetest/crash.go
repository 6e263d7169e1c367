package remotetest

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Crash kills the engine that was last started from the bin of a home.
func Crash(t testing.TB, home string) {
	t.Helper()
	text, _ := os.ReadFile(filepath.Join(home, ".pid"))
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		t.Fatal("no engine has started:", err)
	}
	engine, err := os.FindProcess(pid)
	if err == nil {
		err = engine.Kill()
	}
	if err != nil {
		t.Fatal(err)
	}
}
