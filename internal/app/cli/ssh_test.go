//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
	"github.com/prvlens/prvlens/internal/dev/sshtest"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

// TestThroughOpenSSH has this test's binary, as prvlens, at both ends.
func TestThroughOpenSSH(t *testing.T) {
	dir := t.TempDir()
	banner := filepath.Join(dir, "banner")
	program := filepath.Join(dir, "prvlens")
	remotetest.Script(t, banner, "Authorised use only")
	server := sshtest.Start(t, "Banner "+sshtest.Quote(banner))
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(self, program); err != nil {
		t.Fatal(err)
	}
	server.OnPath(t)
	// The host shares the recorder that the other tests build.
	mpitest.QuickRecorder(t)
	exports := ""
	for _, variable := range []string{"XDG_CACHE_HOME", "PRVLENS_RECORDER_CFLAGS"} {
		exports += "export " + variable + "=" + sshtest.Quote(os.Getenv(variable)) + "; "
	}
	for _, name := range []string{".bashrc", ".profile"} {
		remotetest.Script(t, filepath.Join(server.Home, name), exports+`PATH=/usr/bin:/bin; echo Quota >&2; printf 'Hello \033[1m'; module() { PATH=`+sshtest.Quote(dir)+`:$PATH; }`)
	}
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	run := func(args ...string) result {
		var stdout, stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		_ = cmd.Run()
		return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
	const host = sshtest.Host + ":"
	trace := filepath.Join(dir, `it's $HOME; "a" run.prv`)
	for _, suffix := range []string{".prv", ".pcf", ".row"} {
		if err := os.Symlink(tracetest.Path("testdata/traces/late-sender"+suffix), strings.TrimSuffix(trace, ".prv")+suffix); err != nil {
			t.Fatal(err)
		}
	}
	alike := func(flags []string, args ...string) {
		t.Helper()
		want := run(slices.Insert(slices.Clone(args), 1, trace)...)
		got := run(append(slices.Insert(args, 1, host+trace), flags...)...)
		if got.status != success || strings.ReplaceAll(got.stdout, host, "") != want.stdout {
			t.Errorf("%q %q gives %+v\nwant %+v", args, flags, got, want)
		}
	}

	missing := run("info", host+trace)
	mentions(t, missing.stderr, "prvlens was not found", "--remote-program", "--remote-install")
	if missing.status != failure {
		t.Errorf("without a program, the status is %d", missing.status)
	}
	alike([]string{"--remote-setup", "module load prvlens"}, "info", "--json")
	// From here on, the setup is remembered.
	alike(nil, "table", "mpi-calls", "--format", "csv", "--from", "10%")
	alike(nil, "diagnose", "--json")
	alike(nil, "profile")
	alike([]string{"--launch", "nice -n 1", "-j", "1"}, "views")

	cfg := builtinCfg("General/state-profile")
	if got, want := run("table", host+trace, host+cfg), run("table", trace, cfg); got != want {
		t.Errorf("a remote cfg gives %+v\nwant %+v", got, want)
	}
	far, near := filepath.Join(dir, "far.png"), filepath.Join(dir, "near.png")
	run("image", host+trace, "mpi-calls", "-o", far)
	run("image", trace, "mpi-calls", "-o", near)
	if read(t, far) != read(t, near) {
		t.Error("the pictures differ")
	}

	if _, err := exec.LookPath("cc"); err == nil {
		recorded := run("record", "--in", host+dir, "-o", "it's.prv", "--rate", "0", "--", "sh", "-c", `echo "$0"; exit 3`, "a 'b' $c")
		mentions(t, recorded.stdout, "a 'b' $c\n", "wrote it's.prv")
		mentions(t, recorded.stderr, host+filepath.Join(dir, "it's.prv"))
		if recorded.status != 3 || run("info", filepath.Join(dir, "it's.prv")).status != success {
			t.Errorf("recording there gives %+v", recorded)
		}
	}

	alike([]string{"--remote-setup", "", "--remote-install"}, "table", "mpi-profile")
	if copies, _ := filepath.Glob(filepath.Join(server.Home, ".local/share/prvlens/*")); len(copies) != 1 {
		t.Errorf("the copies are %q", copies)
	}
	absent := run("info", host+"absent.prv")
	mentions(t, absent.stderr, "cluster: open absent.prv: no such file")
	if absent.status != failure {
		t.Errorf("without a trace, the status is %d", absent.status)
	}
}

// startServer returns the home on a real server, where prvlens is this test's binary.
func startServer(t *testing.T, options ...string) (home string) {
	server := sshtest.Start(t, options...)
	server.OnPath(t)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	remotetest.Script(t, filepath.Join(server.Home, "bin", "prvlens"), "exec "+sshtest.Quote(self)+` "$@"`)
	return server.Home
}

func TestLaunchThroughOpenSSH(t *testing.T) {
	home := startServer(t)
	remotetest.Script(t, filepath.Join(home, ".profile"), `export PATH=$HOME/bin:$PATH; exec sh`)
	// This srun starts two tasks, whatever it is asked for.
	remotetest.Script(t, filepath.Join(home, "bin", "srun"), `shift 2; SLURM_PROCID=1 "$@" </dev/null; SLURM_PROCID=0 exec "$@"`)
	r := call("info", "h:"+tiny, "--launch", "cd / && srun -n 2")
	if r.status != success {
		t.Errorf("got %+v", r)
	}
	mentions(t, r.stdout, "h:"+tiny)
}

func TestABashrcThatReplacesTheShellIsNamed(t *testing.T) {
	home := startServer(t)
	remotetest.Script(t, filepath.Join(home, ".bashrc"), "echo bashrc; exec sh")
	if out, _ := exec.Command("ssh", sshtest.Host, "true").Output(); !strings.Contains(string(out), "bashrc") {
		t.Skip("this user's shell reads no .bashrc under ssh")
	}
	mentions(t, call("info", "h:"+tiny).stderr, "~/.bashrc", "interactive")
}

func TestAnOutputOnAHostIsExplained(t *testing.T) {
	for want, args := range map[string][]string{
		"name a local file": {"report", "me@h:run.prv", "-o", "me@h:run.html"},
		"--in me@h:FOLDER":  {"record", "-o", "me@h:run.prv", "--", "true"},
	} {
		if r := call(args...); r.status != wrongCall || !strings.Contains(r.stderr, want) {
			t.Errorf("%q gives %+v", args, r)
		}
	}
}

func TestLaunchNeedsAHost(t *testing.T) {
	r := call("info", tiny, "--launch", "srun")
	mentions(t, r.stderr, "HOST:PATH")
	if r.status != wrongCall {
		t.Errorf("the status is %d", r.status)
	}
}
