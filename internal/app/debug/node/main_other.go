//go:build !linux

package node

import (
	"context"
	"os/exec"
)

// Main runs a helper, and returns its exit status.
func Main(context.Context, []string) (int, error) { return 1, ErrNeedsLinux }

// Detach keeps the signals of this process's terminal and group from a command.
func Detach(*exec.Cmd) {}
