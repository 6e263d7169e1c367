package debug

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prvlens/prvlens/internal/app/debug/node"
	"github.com/prvlens/prvlens/internal/app/record"
	"github.com/prvlens/prvlens/internal/app/remote"
)

// holdVariable has the words that a script puts in front of the program.
const holdVariable = "PRVLENS_HOLD"

const scriptAdvice = "A script must have $" + holdVariable + " in front of the program"

// launch starts the job's command, with each rank held before its program.
func (s *session) launch(ctx context.Context) error {
	folder := cmp.Or(remote.ExpandHome(s.job.Folder), ".")
	if stat, err := os.Stat(folder); err != nil || !stat.IsDir() {
		return fmt.Errorf("there is no folder %s", folder)
	}
	token := rand.Text()
	hold, err := node.Words(node.Hold, token, strings.ReplaceAll(s.job.Ranks, " ", ""))
	if err != nil {
		return err
	}
	command, isHeld, err := withHold(ctx, folder, s.job.Command, hold)
	if err != nil {
		return err
	}
	keep, err := node.Words(node.Keep, append([]string{cmp.Or(s.job.Input, os.DevNull)}, command...)...)
	if err != nil {
		return err
	}
	cmd := exec.Command(keep[0], keep[1:]...)
	cmd.Dir = folder
	cmd.Env = launcherEnvironment(cmd.Environ())
	s.state.Note = "Waiting for the ranks to start"
	if !isHeld {
		cmd.Env = append(cmd.Env, holdVariable+"="+strings.Join(hold, " "))
		s.state.Note += ". " + scriptAdvice
	}
	node.Detach(cmd)
	lifeline, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	context.AfterFunc(s.ctx, func() { _ = lifeline.Close() })
	s.helpers.Go(func() {
		s.readLauncher(out, token)
		_ = cmd.Wait() // Its status tells.
		s.finish(cmd.ProcessState.ExitCode(), isHeld)
	})
	return nil
}

// withHold puts some words in front of each program of a command. It cannot for a script, which hides its program.
func withHold(ctx context.Context, folder string, command, hold []string) (held []string, isHeld bool, _ error) {
	if strings.Contains(strings.Join(command, " "), holdVariable) { // The user has said where they go.
		return command, false, nil
	}
	positions, err := record.ProgramsIn(ctx, folder, command)
	held = slices.Clone(command)
	for _, position := range slices.Backward(positions) {
		held = slices.Insert(held, position, hold...)
	}
	return held, len(positions) > 0, err
}

// ofOurStep matches the variables that describe the job step in which the engine runs under --launch.
var ofOurStep = regexp.MustCompile(`^SLURM_(UNBUFFEREDIO|PROCID|CPU_BIND\w*)=`)

// launcherEnvironment lets a launcher start its own job step beside the engine's.
func launcherEnvironment(own []string) []string {
	variables := slices.DeleteFunc(own, ofOurStep.MatchString)
	if os.Getenv("SLURM_STEP_ID") != "" {
		variables = append(variables, "SLURM_OVERLAP=1")
	}
	return variables
}

// readLauncher takes the ranks' announcements out of the launcher's output.
func (s *session) readLauncher(out io.Reader, token string) {
	for lines := bufio.NewReaderSize(out, maxLineLength); ; {
		line, err := lines.ReadSlice('\n')
		s.change(func() {
			if p, found := node.Announced(token, string(line)); found {
				s.admit(p)
			} else {
				s.output.write(Launcher, line)
			}
		})
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
	}
}

// finish ends the session after its command has ended.
func (s *session) finish(status int, isHeld bool) {
	s.awaitGDBs()
	s.change(func() {
		s.output.flush(Launcher)
		note := fmt.Sprintf("The job has ended with status %d", status)
		switch {
		case s.state.Phase != Preparing:
			s.end(Finished, note)
		case isHeld:
			s.end(Failed, note+" before its ranks had started")
		default:
			s.end(Failed, note+", and no rank was held. "+scriptAdvice)
		}
	})
}

// awaitGDBs leaves a moment for the ranks' last words, which come by another way than the launcher's end.
func (s *session) awaitGDBs() {
	ctx, cancel := context.WithTimeout(s.ctx, 2*time.Second)
	defer cancel()
	for _, r := range s.allRanks() {
		select {
		case <-r.gdb.Closed():
		case <-ctx.Done():
		}
	}
}

func (s *session) allRanks() (all []*rank) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.ranks {
		all = append(all, r)
	}
	slices.SortFunc(all, func(a, b *rank) int { return a.process.Rank - b.process.Rank })
	return all
}
