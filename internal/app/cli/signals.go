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
	notifyOfStop(signals)
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), stopSignalsKey{}, signals))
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

func notifyOfStop(signals chan os.Signal) {
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
}

// stopSignalsKey is that of the channel on which untilSignal listens.
type stopSignalsKey struct{}

// divertSignals gives the caller the signals that are meant for a program that it runs, until
// restore is called. They then do not stop prvlens, which still has that program's trace to write.
func divertSignals(ctx context.Context) (forProgram <-chan os.Signal, restore func()) {
	received, passed := make(chan os.Signal, len(programSignals)), make(chan os.Signal, len(programSignals))
	for _, s := range programSignals {
		if !signal.Ignored(s) {
			signal.Notify(received, s)
		}
	}
	stopSignals, listens := ctx.Value(stopSignalsKey{}).(chan os.Signal)
	if listens {
		signal.Stop(stopSignals)
	}
	go func() {
		for s := range received {
			// The terminal has sent it to the program already, and a second one makes mpirun abort at once.
			if isFromKeys := s == os.Interrupt || s == syscall.SIGQUIT; isFromKeys && isInForeground() {
				continue
			}
			select {
			case passed <- s:
			default: // The program has ended.
			}
		}
	}()
	return passed, func() {
		if listens {
			notifyOfStop(stopSignals)
		}
		signal.Stop(received)
		close(received)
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
