package remote

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
)

// installer returns a dialer that has the version of the test's binary, for a host without a fitting program.
func installer(archive string) Dialer {
	info, _ := debug.ReadBuildInfo()
	return Dialer{
		Host:     remotetest.Host,
		Settings: Settings{Program: "absent", Install: true, Archive: archive},
		Build:    Build{build.Protocol, info.Main.Version},
	}
}

// install returns the settings that start the copy.
func install(t *testing.T, d Dialer) Settings {
	t.Helper()
	link, err := d.Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer link.Close()
	expect(t, link, "echo", "copied", "copied")
	return link.Settings()
}

func refusalOf(t *testing.T, d Dialer) *Error {
	t.Helper()
	link, err := d.Dial(t.Context())
	if err == nil {
		link.Close()
	}
	e, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("got the error %v, want a refusal", err)
	}
	return e
}

func copies(home string) []string {
	paths, _ := filepath.Glob(filepath.Join(home, strings.TrimPrefix(InstallFolder, "~"), "*"))
	return paths
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestInstallTakesOneLogin(t *testing.T) {
	home := remotetest.Start(t)
	remotetest.Script(t, filepath.Join(home, "old one's"), "echo @prvlens engine 12345 v0.1; cat")
	for _, program := range []string{"absent", "~/old one's"} {
		d := installer("")
		d.Program = program
		d.Setup = "set -u; echo login >>logins"
		d.Launch = "nice"
		writeFile(t, filepath.Join(home, "logins"), nil)
		again := install(t, d)
		if logins, _ := os.ReadFile(filepath.Join(home, "logins")); string(logins) != "login\n" {
			t.Errorf("the logins are %q", logins)
		}
		if again.Install || !strings.HasPrefix(again.Program, InstallFolder) {
			t.Errorf("the next login has %+v", again)
		}
		expect(t, linked(t, again), "echo", "again", "again")
	}
}

func TestInstallKeepsAProgramThatFits(t *testing.T) {
	home := remotetest.Start(t)
	d := installer("")
	d.Program = ""
	d.Build = build
	if s := install(t, d); s.Program != "" || len(copies(home)) > 0 {
		t.Errorf("the program is %q, and the copies are %q", s.Program, copies(home))
	}
}

func TestInstallReplacesAnotherVersionOfTheSameProtocol(t *testing.T) {
	home := remotetest.Start(t)
	d := installer("")
	d.Program = "~/older"
	remotetest.Script(t, filepath.Join(home, "older"), "echo @prvlens engine "+d.Build.Protocol+" v0.1; cat")
	if s := install(t, d); !strings.HasPrefix(s.Program, InstallFolder) {
		t.Errorf("the program is %q", s.Program)
	}
}

func TestFailedInstallLeavesNothing(t *testing.T) {
	for want, spoil := range map[string]func(t *testing.T, home string){
		"mkdir": func(t *testing.T, home string) { writeFile(t, filepath.Join(home, ".local"), nil) },
		"quota exceeded": func(t *testing.T, home string) {
			remotetest.Script(t, filepath.Join(home, "bin", "head"), "echo part; echo quota exceeded >&2; exit 1")
		},
		"denied": func(t *testing.T, home string) { remotetest.Script(t, filepath.Join(home, "bin", "chmod"), "") },
	} {
		t.Run(want, func(t *testing.T) {
			home := remotetest.Start(t)
			spoil(t, home)
			if e := refusalOf(t, installer("")); !strings.Contains(e.Text, "could not be copied") || !strings.Contains(e.Text, want) {
				t.Errorf("got %v", e)
			}
			if left := copies(home); len(left) > 0 {
				t.Errorf("%q are left", left)
			}
		})
	}
}

func TestInstallOnAnotherProcessor(t *testing.T) {
	home := remotetest.Start(t)
	forArm := remotetest.PoseAsArm(t, home)
	d := installer("")
	name := "prvlens-" + strings.Trim(d.Build.Version, "v()") + "-linux-arm64.tar.gz"
	for _, d.Install = range []bool{false, true} {
		if e := refusalOf(t, d); e.CanInstall || e.WantedArchive != name || !strings.Contains(e.Advice, "--remote-archive") {
			t.Errorf("without an archive: %#v", e)
		}
	}

	named := filepath.Join(t.TempDir(), "renamed.tgz")
	remotetest.Archive(t, named, forArm)
	if s := install(t, installer(named)); !strings.HasSuffix(s.Program, "-arm64") {
		t.Errorf("the copy is %s", s.Program)
	}

	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	beside := filepath.Join(filepath.Dir(self), name)
	t.Cleanup(func() { _ = os.Remove(beside) })
	remotetest.Archive(t, beside, forArm)
	d.Install = false
	if e := refusalOf(t, d); !e.CanInstall {
		t.Errorf("with an archive beside the program: %#v", e)
	}
	install(t, installer(""))
}

func TestWrongArchivesAreRefused(t *testing.T) {
	home := remotetest.Start(t)
	forArm := remotetest.PoseAsArm(t, home)
	folder := t.TempDir()
	at := func(name string) string { return filepath.Join(folder, name) }
	remotetest.Archive(t, at("arm"), forArm)
	remotetest.Archive(t, at("ours"), remotetest.Self(t))
	remotetest.Archive(t, at("script"), []byte("#!/bin/sh\n"))
	whole, err := os.ReadFile(at("arm"))
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, at("cut"), whole[:len(whole)/2])
	whole[len(whole)/2]++
	writeFile(t, at("damaged"), whole)
	writeFile(t, at("page"), []byte(strings.Repeat("<p>Not found</p>", 100)))
	writeFile(t, at("empty"), nil)
	for name, want := range map[string]string{
		"arm":     ", but this is v9",
		"ours":    "is for linux/amd64, but the host runs linux/arm64",
		"script":  "is not prvlens",
		"cut":     "no whole archive of a release: unexpected EOF",
		"damaged": "no whole archive of a release",
		"page":    "no whole archive of a release",
		"empty":   "it has no bin/prvlens",
		"absent":  "no such file",
		".":       "is a directory",
	} {
		d := installer(at(name))
		d.Build.Version = "v9"
		e := refusalOf(t, d)
		if !strings.Contains(e.Text, want) || !strings.Contains(e.Text, at(name)) || e.WantedArchive != "prvlens-9-linux-arm64.tar.gz" {
			t.Errorf("%s gives %#v", name, e)
		}
	}
	if left := copies(home); len(left) > 0 {
		t.Errorf("%q are left", left)
	}
}

func TestWhereAnArchiveIsFound(t *testing.T) {
	for _, c := range []struct {
		program, archive string
		want             bool
	}{
		{"tools/prvlens", "tools/a.tar.gz", true},
		{"tools/prvlens", "tools/a.tar", true},
		{"tools/prvlens", "a.tar.gz", false},
		{"Downloads/prvlens-1-darwin-arm64/bin/prvlens", "Downloads/a.tar.gz", true},
		{"Downloads/prvlens-1-windows-amd64/prvlens.exe", "Downloads/a.tar.gz", true},
		{"Applications/prvlens.app/Contents/MacOS/prvlens", "Applications/a.tar.gz", true},
		{"Applications/prvlens.app/Contents/MacOS/prvlens", "a.tar.gz", false},
	} {
		root := t.TempDir()
		writeFile(t, filepath.Join(root, c.archive), nil)
		path, found := findArchive(filepath.Join(root, c.program), "a.tar.gz")
		if found != c.want || found && path != filepath.Join(root, c.archive) {
			t.Errorf("%+v gives %q", c, path)
		}
	}
}
