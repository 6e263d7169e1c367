// Package record runs an unchanged program under a tracer, and writes its trace.
//
// Our own tracer is the C library in the folder recorder. Its source is embedded, and the site's
// compiler builds it on first use, so prvlens stays one static file and the library fits the
// site's MPI. The loader puts it in front of the program's libraries. It writes raw files into a
// folder beside the trace, and package parser reads those, even while the job runs.
package record

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
	"github.com/prvlens/prvlens/internal/app/rewrite"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/parser"
)

// Settings say what to record, and how.
type Settings struct {
	// Command is the program with its arguments, after its launcher if it has one.
	Command []string
	// Folder is where the command runs, or empty for the working directory.
	Folder string

	Tracer string // Own or Extrae
	// MPICC names the compiler for the recorder. It is looked for if this is empty.
	MPICC string
	// Limit is the bytes of records after which a rank keeps only totals. With 0 it does so from the start.
	Limit int64
	// Rate is the samples in a second of CPU time, or 0 for none.
	Rate int
	// Counters is "hardware", "software" or "none".
	Counters string
	KeepRaw  bool
}

// These are the tracers.
const (
	Own    = "prvlens"
	Extrae = "extrae"
)

// Defaults returns the settings that suit most runs.
func Defaults() Settings {
	return Settings{Tracer: Own, Limit: 32_000_000, Rate: 100, Counters: "hardware"}
}

// ErrNeedsLinux is the error of recording on any other system.
var ErrNeedsLinux = errors.New("programs are recorded only on Linux; from here, name a folder on a Linux host, as HOST:FOLDER")

// A tracer is ready to record one program.
type tracer interface {
	// start puts what the job needs into a folder, and returns the command to run with its additions to the environment.
	start(ctx context.Context, folder string, command []string) (changed, variables []string, _ error)
	// finish returns the path of the trace that the job has left in the folder.
	finish(ctx context.Context, folder string) (string, error)
}

// A Recorder records runs of one program.
type Recorder struct {
	settings Settings
	tracer   tracer
}

// New checks that the program can be recorded, and builds what that takes. It tells the user of a long step through notify.
func New(ctx context.Context, s Settings, notify func(string)) (*Recorder, error) {
	if runtime.GOOS != "linux" {
		return nil, ErrNeedsLinux
	}
	p, err := inspect(ctx, s.Folder, s.Command)
	if err != nil {
		return nil, err
	}
	r := &Recorder{settings: s}
	if s.Tracer == Extrae {
		r.tracer, err = newExtrae(ctx, s, p)
	} else {
		r.tracer, err = newOwnTracer(ctx, s, p, notify)
	}
	return r, err
}

// RawFolder returns the folder that has the raw files of a trace while it is being recorded.
func RawFolder(output string) string { return tracefile.Stem(output) + tracefile.FolderSuffix }

// CheckOutput refuses a trace that cannot be written, or that would replace any earlier result.
func CheckOutput(output string) error {
	if err := checkTraceIsNew(output); err != nil {
		return err
	}
	return checkIsNew(RawFolder(output))
}

func checkTraceIsNew(output string) error {
	if !tracefile.IsPRV(output) {
		return fmt.Errorf("%s must end in .prv, .prv.gz or .prv.zst", output)
	}
	if stat, err := os.Stat(filepath.Dir(output)); err != nil || !stat.IsDir() {
		return fmt.Errorf("%s: there is no folder %s", output, filepath.Dir(output))
	}
	// A trace of the same name, however it is compressed, would take this one's .pcf for its own.
	return checkIsNew(append(tracefile.Owners(tracefile.Stem(output)+".pcf"), tracefile.WithCompanions([]string{output})...)...)
}

func checkIsNew(paths ...string) error {
	for _, path := range paths {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s exists, and a recording never replaces a result; choose another name, or remove it", path)
		}
	}
	return nil
}

// A Terminal connects a job to its user. Any part may be nil.
type Terminal struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals are passed on to the command.
	Signals <-chan os.Signal
}

// A Run is a job that has ended, and whose trace is not written yet.
type Run struct {
	// Status is the command's exit status, as a shell would give it.
	Status int

	recorder       *Recorder
	output, folder string
}

// Run runs a command, which may differ from that of the settings in its number of ranks.
// If ctx ends, the command is asked to stop, and what it has recorded stays.
func (r *Recorder) Run(ctx context.Context, command []string, output string, t Terminal) (*Run, error) {
	if err := CheckOutput(output); err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(RawFolder(output))
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(folder, 0o777); err != nil {
		return nil, err
	}
	run := &Run{recorder: r, output: output, folder: folder}
	command, variables, err := r.tracer.start(ctx, folder, command)
	if err == nil {
		run.Status, err = r.launch(ctx, command, variables, t)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder)) // The job has not started.
	}
	return run, nil
}

func (r *Recorder) launch(ctx context.Context, command, variables []string, t Terminal) (status int, _ error) {
	const timeToStop = 10 * time.Second
	path, _ := findExecutable(r.settings.Folder, command[0])
	cmd := exec.CommandContext(ctx, path, command[1:]...)
	cmd.Args[0] = command[0]
	cmd.Dir = r.settings.Folder
	cmd.Env = append(cmd.Environ(), variables...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = t.Stdin, t.Stdout, t.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = timeToStop
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan struct{})
	go func() {
		for {
			select {
			case s := <-t.Signals:
				_ = cmd.Process.Signal(s) // It may have ended meanwhile.
			case <-ended:
				return
			}
		}
	}()
	_ = cmd.Wait() // Its status tells.
	close(ended)
	return ranks.ExitStatus(cmd.ProcessState), nil
}

// errNothingRecorded is the error of a job that has left no files.
var errNothingRecorded = errors.New("nothing was recorded. Either the program did not start, or its launcher does not pass the environment on, " +
	"or its nodes do not share this folder. For such a launcher, start each rank through 'prvlens record --each-rank'")

// Finish writes the trace. It removes the raw files only once that has succeeded.
func (run *Run) Finish(ctx context.Context) error {
	source, err := run.recorder.tracer.finish(ctx, run.folder)
	if errors.Is(err, errNothingRecorded) {
		return errors.Join(err, os.RemoveAll(run.folder))
	}
	if err == nil {
		err = convert(ctx, source, run.output)
	}
	if err != nil {
		return fmt.Errorf("%w; the raw files stay in %s", err, RawFolder(run.output))
	}
	if run.recorder.settings.KeepRaw {
		return nil
	}
	return os.RemoveAll(run.folder)
}

func convert(ctx context.Context, source, output string) error {
	if err := checkTraceIsNew(output); err != nil { // The job may have taken hours.
		return err
	}
	tr, err := parser.Open(ctx, source, parser.Options{})
	if err != nil {
		return err
	}
	defer tr.Close()
	return rewrite.Convert(ctx, tr, output)
}
