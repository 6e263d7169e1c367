//go:build linux && !gl

package ui_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

func TestArchiveRunsInAnEmptyRoot(t *testing.T) {
	needInstalling(t)
	x11test.Need(t, "Xvfb", "sha256sum", "tar")
	dist := t.TempDir()
	root := t.TempDir()
	runIn(t, "..", "go", "run", "./internal/dev/release", "-o", dist, "-arch", runtime.GOARCH, "-trimpath=false")
	archive, _, _ := strings.Cut(runIn(t, dist, "sha256sum", "--check", "SHA256SUMS"), ":")
	runIn(t, dist, "tar", "xf", archive)
	if err := os.Rename(filepath.Join(dist, strings.TrimSuffix(archive, ".tar.gz"), "bin", "prvlens"), filepath.Join(root, "prvlens")); err != nil {
		t.Fatal(err)
	}
	jailed := func(arg string, env ...string) *exec.Cmd {
		attr := &syscall.SysProcAttr{Chroot: root}
		if os.Getuid() != 0 {
			attr.Cloneflags = syscall.CLONE_NEWUSER
			attr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		}
		return &exec.Cmd{Path: "/prvlens", Args: []string{"prvlens", arg}, Dir: "/", Env: append([]string{}, env...), SysProcAttr: attr}
	}

	out, err := jailed("--version").Output()
	if errors.Is(err, os.ErrPermission) || errors.Is(err, syscall.ENOSPC) {
		t.Skip("this user may not chroot:", err)
	}
	version := strings.Trim(strings.TrimPrefix(string(out), "prvlens version "), "v()\n")
	if want := "prvlens-" + version + "-linux-" + runtime.GOARCH + ".tar.gz"; err != nil || archive != want {
		t.Errorf("%s says %q, %v", archive, out, err)
	}

	s := x11test.Start(t, screen, "-ac") // there is no cookie in the root
	start(t, jailed("--demo", "DISPLAY="+s.Display))
	awaitTimeline(t, s)
}

func TestInstallFromAFreshClone(t *testing.T) {
	needInstalling(t)
	x11test.Need(t, "Xvfb", "git")
	if _, err := os.Stat("../.git"); err != nil {
		t.Skip("this is not a git repository")
	}
	clone := t.TempDir()
	p := newProgram(t)
	runIn(t, "..", "git", "clone", "--quiet", ".", clone)
	t.Setenv("GOBIN", p.dir)
	runIn(t, clone, "go", "install", ".")
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}

	s := x11test.Start(t, screen)
	p.path = filepath.Join(p.dir, "prvlens")
	cmd := p.command(s.Display, "--demo")
	cmd.Dir = t.TempDir()
	start(t, cmd)
	awaitTimeline(t, s)
}

// needInstalling skips a test that compiles the program again, unless such tests are asked for.
func needInstalling(t *testing.T) {
	t.Helper()
	if os.Getenv("PRVLENS_TEST_INSTALL") == "" {
		t.Skip("it compiles the program again, so it needs PRVLENS_TEST_INSTALL=1")
	}
}
