package node

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
)

// Main runs a helper, and returns its exit status.
func Main(ctx context.Context, args []string) (status int, _ error) {
	switch {
	case len(args) >= 3 && args[0] == Keep:
		return keep(ctx, args[1], args[2:])
	case len(args) >= 4 && args[0] == Hold:
		return 1, hold(ctx, args[1], args[2], args[3:])
	case len(args) == 2 && args[0] == Find:
		return 0, find(args[1])
	case len(args) == 1 && args[0] == Agent:
		serve(ctx)
		return 0, nil
	}
	return 1, errors.New("only prvlens debug runs this command")
}

func find(id string) error {
	step, err := ranks.ParseStep(id)
	if err != nil {
		return err
	}
	jobs, err := ranks.InSlurm(step)
	for _, job := range jobs {
		for _, p := range ProcessesOf(job) {
			fmt.Print(announcement(Find, p))
		}
	}
	return err
}

// Detach keeps the signals of this process's terminal and group from a command.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
