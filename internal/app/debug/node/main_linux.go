package node

import (
	"context"
	"errors"
	"os/exec"
	"syscall"
)

// Main runs a helper, and returns its exit status.
func Main(ctx context.Context, args []string) (status int, _ error) {
	switch {
	case len(args) >= 3 && args[0] == Keep:
		return keep(ctx, args[1], args[2:])
	case len(args) >= 4 && args[0] == Hold:
		return 1, hold(ctx, args[1], args[2], args[3:])
	case len(args) == 1 && args[0] == Agent:
		serve(ctx)
		return 0, nil
	}
	return 1, errors.New("only prvlens debug runs this command")
}

// Detach keeps the signals of this process's terminal and group from a command.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
