//go:build unix

package remote

import (
	"os/exec"
	"syscall"
)

// leaveTerminal keeps ssh from reading a terminal, which would stop a prvlens in
// the background. Cancelling the command then also ends its asker, and the ssh of a jump host.
func leaveTerminal(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return signalGroup(cmd, syscall.SIGKILL) }
}
