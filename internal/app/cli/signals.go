package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/store/cache"
)

// stopTimeout is how long the program may take to stop in good order.
const stopTimeout = 15 * time.Second

// untilSignal returns a context that ends at the first signal to stop. If the
// user insists, or stopping takes too long, the program exits at once, and still
// leaves no temporary output behind.
func untilSignal() (ctx context.Context, stop func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		select {
		case <-stopped:
			return
		case <-signals:
			cancel()
		}
		if mustForceExit(signals, stopped) {
			removeUnfinished()
			os.Exit(failure)
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(stopped)
		cancel()
	}
}

// removeUnfinished removes the files that are still being written in the background.
func removeUnfinished() {
	outfile.RemoveTemporary()
	cache.DetachDrafts()
}

// mustForceExit waits for the program to stop after a signal, and reports whether it did not.
func mustForceExit(signals <-chan os.Signal, stopped <-chan struct{}) bool {
	timeout := time.After(stopTimeout)
	for {
		select {
		case <-stopped:
			return false
		case <-timeout:
			return true
		case s := <-signals:
			// One hang-up often comes twice: from the terminal, and from its shell.
			if s != syscall.SIGHUP {
				return true
			}
		}
	}
}
