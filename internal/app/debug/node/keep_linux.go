package node

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
)

// timeToStop is how long a launcher may take to end its job in good order.
const timeToStop = 3 * time.Second

// keep runs a command with a file as its input, until it ends or our own input does.
// It leaves none of the command's descendants.
func keep(ctx context.Context, inputPath string, command []string) (status int, _ error) {
	input, err := os.Open(inputPath)
	if err != nil {
		return 1, err
	}
	// Orphans then become our children, where we can find them.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 1, err
	}
	runtime.LockOSThread() // The signal at a parent's death comes when the starting thread ends.
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin = input
	cmd.Stdout = passOn(os.Stdout)
	cmd.Stderr = cmd.Stdout
	cmd.WaitDelay = timeToStop / 3
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	if err := cmd.Start(); err != nil {
		return 1, err
	}
	defer killChildren()

	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // Its status tells.
		close(ended)
	}()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	select {
	case <-ended:
		return ranks.ExitStatus(cmd.ProcessState), nil
	case <-ctx.Done():
	}
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) // It may have ended meanwhile.
	select {
	case <-ended:
	case <-time.After(timeToStop):
	}
	return 1, nil
}

// passOn returns a writer that never fails. Once the session has gone, a broken
// pipe would kill the launcher while it frees its nodes.
func passOn(out io.Writer) io.Writer {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return tolerantWriter{out}
}

type tolerantWriter struct{ out io.Writer }

func (w tolerantWriter) Write(data []byte) (int, error) {
	_, _ = w.out.Write(data)
	return len(data), nil
}

// killChildren kills a generation at a time, since the children of each then become ours.
func killChildren() {
	const interval = 10 * time.Millisecond
	for deadline := time.Now().Add(timeToStop); time.Now().Before(deadline); time.Sleep(interval) {
		pids := children()
		if len(pids) == 0 {
			return
		}
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			_, _ = syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
		}
	}
}

func children() (pids []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		pid, _ := strconv.Atoi(filepath.Base(folder))
		if _, parent := stateOf(pid); parent == os.Getpid() {
			pids = append(pids, pid)
		}
	}
	return pids
}

// stateOf returns the letter of a process's state, and its parent. Both are zero if it has gone.
func stateOf(pid int) (state string, parent int) {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	text := string(data)
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:]) // The name before that may hold anything.
	if len(fields) < 2 {
		return "", 0
	}
	parent, _ = strconv.Atoi(fields[1])
	return fields[0], parent
}
