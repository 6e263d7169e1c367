//go:build !unix

package remote

import (
	"os/exec"
	"syscall"
)

// Only a Unix host runs launchers. These let a client for another system compile.

func startOwnGroup(*exec.Cmd) {}

func signalGroup(cmd *exec.Cmd, signal syscall.Signal) error { return cmd.Process.Signal(signal) }
