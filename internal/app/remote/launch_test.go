package remote

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
)

func TestLaunch(t *testing.T) {
	home := remotetest.Start(t)
	remotetest.Script(t, filepath.Join(home, "bin", "srun"), `export NODE=$2; shift 2; "$@"; echo $? >done`)
	link := linked(t, Settings{Launch: "srun -w 'node 7'"})
	expect(t, link, "env", "NODE", "node 7")
	link.Close()
	if status, err := os.ReadFile(filepath.Join(home, "done")); string(status) != "0\n" {
		t.Errorf("the job ended with %q, %v", status, err)
	}
}

func TestSrunGetsTheDefaultsThatTheEngineNeeds(t *testing.T) {
	home := remotetest.Start(t)
	remotetest.Script(t, filepath.Join(home, "bin", "srun"), `shift 2; exec "$@"`)
	link := linked(t, Settings{Setup: "export SLURM_NTASKS=128 SLURM_WAIT=30 SLURM_LABELIO=1", Launch: "srun -c 32"})
	expect(t, link, "env", "SLURM_NTASKS", "1")
	expect(t, link, "env", "SLURM_WAIT", "0")
	expect(t, link, "env", "SLURM_LABELIO", "")
}

func TestALauncherIsShellCode(t *testing.T) {
	home := remotetest.Start(t)
	remotetest.Script(t, filepath.Join(home, "bin", "srun"), `exec "$@"`)
	remotetest.Script(t, filepath.Join(home, "x", "marker"), "")
	for _, launcher := range []string{"cd x && A=1 srun", "cd x; export A=1; srun", "echo hello && cd x && A=1 exec srun"} {
		link := linked(t, Settings{Launch: launcher})
		expect(t, link, "env", "A", "1")
		expect(t, link, "read", "marker", "#!/bin/sh\n\n")
	}
}

func TestGivingUpFreesAQueuedJob(t *testing.T) {
	const srun = `trap 'echo job 7 revoked >&2; touch "$HOME/revoked"; exit' TERM; echo job 7 queued >&2; while :; do sleep 0.05; done`
	for _, launcher := range []string{"srun", "cd bin && srun"} {
		home := remotetest.Start(t)
		remotetest.Script(t, filepath.Join(home, "bin", "srun"), srun)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		giveUp := func(note string) {
			if note == "job 7 queued" {
				cancel()
			}
		}
		_, err := Dialer{Host: remotetest.Host, Settings: Settings{Launch: launcher}, Build: build, Tell: giveUp}.Dial(ctx)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: Dial gives %v", launcher, err)
		}
		if _, err := os.Stat(filepath.Join(home, "revoked")); err != nil {
			t.Errorf("%s: the job is still queued: %v", launcher, err)
		}
	}
}

// endProfileWith adds a line to the start-up file of the host's login shell.
func endProfileWith(t *testing.T, home, line string) {
	t.Helper()
	remotetest.Script(t, filepath.Join(home, ".profile"), "export PATH=$HOME/bin:$PATH\n"+line)
}

func TestAProfileMayStartAnotherShell(t *testing.T) {
	for line, shell := range map[string]string{
		"exec sh": "sh", "exec sh -i": "sh", "sh": "sh", "read answer": "sh", "exec zsh -l": "zsh", "exec fish": "fish",
	} {
		t.Run(line, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			home := remotetest.Start(t)
			endProfileWith(t, home, line)
			link := linked(t, Settings{Setup: "export A=1"})
			expect(t, link, "env", "A", "1")
		})
	}
}

func TestAProfileThatEndsTheLoginIsNamed(t *testing.T) {
	home := remotetest.Start(t)
	remotetest.Script(t, filepath.Join(home, "bin", "tmux"), "echo not a terminal >&2; exit 1")
	for _, line := range []string{"exec tmux", "exec wc", "exit"} {
		endProfileWith(t, home, line)
		_, err := dial(t, Settings{})
		if err == nil || !strings.Contains(err.Error(), "~/.bash_profile") {
			t.Errorf("%s gives %v", line, err)
		}
	}
}
