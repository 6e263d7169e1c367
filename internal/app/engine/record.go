package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/prvlens/prvlens/internal/app/record"
	"github.com/prvlens/prvlens/internal/app/remote"
)

// A Recording asks for a run of prvlens record.
type Recording struct {
	// Folder is where the command runs, here or as HOST:PATH. Output is the trace or the folder of runs, within it.
	Folder string `json:"folder"`
	Output string `json:"output"`
	// Options has further flags of record. Like Command, it is read by a shell.
	Options string `json:"options"`
	Command string `json:"command"`
}

// Path returns that of the output.
func (r Recording) Path() string { return remote.Join(r.Folder, r.Output) }

// Record runs a recording to its end, and returns the program's exit status. What the program
// and prvlens print goes to log. If ctx ends, the program is told to stop, and Record returns at once.
func Record(ctx context.Context, r Recording, log io.Writer) (status int, _ error) {
	host, folder := remote.Split(r.Folder)
	r.Folder = folder
	if host == "" {
		return runRecording(ctx, r, log)
	}
	return askRecord.sendToHost(ctx, host, r, func(part []byte) error {
		_, err := log.Write(part)
		return err
	})
}

var askRecord = declare("record", func(ctx context.Context, _ *server, r Recording, sendPart partFunc) (int, error) {
	return runRecording(ctx, r, sendPart)
})

// recordings has the processes of those that run here, by the path of their output.
var recordings sync.Map

// runRecording starts this same program, so that the window's recordings are just those of the command line.
func runRecording(ctx context.Context, r Recording, log io.Writer) (int, error) {
	if runtime.GOOS != "linux" {
		return 0, record.ErrNeedsLinux
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	cmd := exec.Command("sh", "-c", fmt.Sprintf(`exec "$0" record -o "$1" %s -- %s`, r.Options, r.Command), self, r.Output)
	cmd.Dir = localPath(r.Folder)
	if stat, err := os.Stat(cmd.Dir); err != nil || !stat.IsDir() {
		return 0, fmt.Errorf("there is no folder %s", cmd.Dir)
	}
	cmd.Stdout = untilDone{ctx, log}
	cmd.Stderr = cmd.Stdout
	cmd.WaitDelay = time.Second // A daemon that the job has left may hold the pipe for ever.
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	key := localPath(r.Path())
	recordings.Store(key, cmd.Process)
	defer recordings.CompareAndDelete(key, cmd.Process)
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // Its status tells.
		close(ended)
	}()
	select {
	case <-ended:
		return cmd.ProcessState.ExitCode(), nil
	case <-ctx.Done():
		_ = cmd.Process.Signal(syscall.SIGTERM) // It may have ended meanwhile.
		return 0, ctx.Err()
	}
}

// untilDone drops what is written after its context has ended, so that a job can still end in good order.
type untilDone struct {
	ctx context.Context
	out io.Writer
}

func (w untilDone) Write(data []byte) (int, error) {
	if w.ctx.Err() == nil {
		_, _ = w.out.Write(data) // A lost log is no reason to break the job's pipe.
	}
	return len(data), nil
}

// StopRecording tells the program of a recording to stop. [Record] then writes the trace so far, and returns.
func StopRecording(ctx context.Context, r Recording) error {
	_, err := askStopRecording(ctx, r.Path(), struct{}{})
	return err
}

var askStopRecording = aboutFile("stop recording", func(_ context.Context, output string, _ struct{}) (struct{}, error) {
	process, isRunning := recordings.Load(output)
	if !isRunning {
		return struct{}{}, errors.New("the recording has ended")
	}
	return struct{}{}, process.(*os.Process).Signal(syscall.SIGTERM)
})
