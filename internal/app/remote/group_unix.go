//go:build unix

package remote

import (
	"os/exec"
	"syscall"
)

// startOwnGroup makes a command the leader of a new process group when it starts.
func startOwnGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// signalGroup signals such a command and all that it has started.
func signalGroup(cmd *exec.Cmd, signal syscall.Signal) error {
	return syscall.Kill(-cmd.Process.Pid, signal)
}
