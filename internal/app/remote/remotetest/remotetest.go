// Package remotetest gives a test another host without a network. A stand-in for
// ssh runs its command in a shell here, where prvlens is the test's own binary.
// Package sshtest has a real server.
package remotetest

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/sshtest"
)

// Host is a name for the host. Any other leads there too.
const Host = "me@cluster"

// ActAsEngine, called first in TestMain, serves and exits if the binary was started as prvlens.
func ActAsEngine(serve func(context.Context, io.Reader, io.Writer) error) {
	if slices.Equal(os.Args[1:], []string{"--version"}) {
		os.Exit(0)
	}
	if len(os.Args) < 2 || os.Args[1] != "serve" {
		return
	}
	if err := serve(context.Background(), os.Stdin, os.Stdout); err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// Start makes the host, and a fresh folder for remembered settings. It returns
// the home on the host, which has prvlens in its folder bin.
func Start(t testing.TB) (home string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for ssh needs Unix")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	home = t.TempDir()
	local := t.TempDir()
	Script(t, filepath.Join(local, "ssh"), `for line; do :; done; export HOME=`+sshtest.Quote(home)+`; cd; exec /bin/sh -c "$line"`)
	Script(t, filepath.Join(home, ".profile"), `PATH=$HOME/bin:/usr/bin:/bin; echo Welcome; echo Disk quota >&2; printf 'no line end'`)
	Script(t, filepath.Join(home, "bin", "prvlens"), `echo $$ >"$HOME/.pid"; exec `+sshtest.Quote(self)+` "$@"`)
	t.Setenv("PATH", local+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("HOME", local)
	t.Setenv("XDG_CONFIG_HOME", local)
	return home
}

// Script writes a shell script.
func Script(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+text+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
}
