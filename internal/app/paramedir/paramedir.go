// Package paramedir stands in for Paraver's batch program. It takes the same
// arguments, and writes the same files and messages, so that scripts built on
// paramedir keep working. Unlike paramedir, it exits with 0 only if it wrote
// everything that was asked for.
package paramedir

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/parserhook"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// Exit statuses.
const (
	success = iota
	failure
	wrongCall
)

// Run runs the command with the arguments that follow its name, and returns its exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	r := &run{stdout: stdout, stderr: stderr}
	var err error
	r.call, err = parseArgs(args)
	if err != nil {
		r.complain("ERROR", "%v", err)
		return wrongCall
	}
	for _, arg := range r.ignored {
		r.complain("Warning", "Ignoring '%s'.", arg)
		if host := remote.Host(arg); host != "" {
			r.complain("Warning", "paramedir reads only local files. Run it on %s.", host)
		}
	}
	switch {
	case r.help:
		r.say("%s", Usage())
		return success
	case r.version:
		r.say("paraver-kernel 1.0 compatible (prvlens)\n")
		return success
	case r.call.trace == "":
		r.complain("ERROR", "Missing tracefile or unrecognized tracefile format.")
		return failure
	case len(r.outputs) == 0 && len(r.tools) == 0:
		r.complain("ERROR", "Missing arguments.")
		return wrongCall
	}
	return r.execute(ctx)
}

// execute runs the tools and then the cfgs, and returns the exit status.
func (r *run) execute(ctx context.Context) int {
	release := outfile.Protect(r.inputs()...)
	defer release()
	files := r.loadCfgs() // first, since they are quick and the trace may not be
	path := r.call.trace
	if len(r.tools) > 0 {
		result, err := r.rewrite(ctx)
		if err != nil {
			r.complain("ERROR", "%v", err)
			if errors.Is(err, errNoXML) {
				return wrongCall
			}
			return failure
		}
		path = result
	}
	releaseResult := outfile.Protect(traceFiles(path)...) // the result of the tools is the input of the cfgs
	defer releaseResult()
	files = slices.DeleteFunc(files, r.refusesOutput)
	if len(files) == 0 {
		return r.status
	}
	tr, err := r.open(ctx, path)
	if err != nil {
		r.complain("ERROR", "%v", err)
		return failure
	}
	defer func() { _ = tr.Close() }() // it was only read
	r.trace = tr
	for _, file := range files {
		if ctx.Err() != nil {
			return failure
		}
		r.apply(ctx, file)
	}
	return r.status
}

// inputs returns every file that the arguments name for reading.
func (c *call) inputs() []string {
	inputs := slices.AppendSeq(traceFiles(c.trace), maps.Keys(c.outputs))
	if c.xml != "" {
		inputs = append(inputs, c.xml)
	}
	for _, t := range c.tools {
		if t.argument != "" {
			inputs = append(inputs, traceFiles(t.argument)...)
		}
	}
	return inputs
}

// traceFiles returns the files of the trace that a path stands for, or else that path alone.
func traceFiles(path string) []string {
	files, err := parserhook.Files(path)
	if err != nil {
		return []string{path}
	}
	return tracefile.WithCompanions(files)
}

// A run is one execution of the command.
type run struct {
	*call
	options        *toolOptions
	trace          *trace.Trace
	stdout, stderr io.Writer
	status         int
}

// say and complain print a message. There is nowhere to report that they could not.
func (r *run) say(format string, args ...any) { _, _ = fmt.Fprintf(r.stdout, format, args...) }

func (r *run) complain(severity, format string, args ...any) {
	_, _ = fmt.Fprintf(r.stderr, "  [%s] %s\n", severity, fmt.Sprintf(format, args...))
}

func (r *run) open(ctx context.Context, path string) (*trace.Trace, error) {
	tr, err := parser.Open(ctx, path, parser.Options{Notice: func(notice string) { r.complain("Note", "%s", notice) }})
	if err != nil {
		return nil, fmt.Errorf("Cannot load %s\n    %w", path, err) //nolint:staticcheck // scripts look for this text
	}
	for _, warning := range tr.Warnings {
		r.complain("Warning", "%s", warning)
	}
	return tr, nil
}

// cannotLoad adds to paramedir's message the reason that it leaves out.
func (r *run) cannotLoad(path string, reason error) {
	r.complain("Warning", "Cannot load '%s' file.\n    %v", path, reason)
	r.status = failure
}

// loadCfgs returns the cfgs that load, in the order of their names.
func (r *run) loadCfgs() (files []*cfg.File) {
	anyCfg := len(r.outputs) == 0
	for _, path := range slices.Sorted(maps.Keys(r.outputs)) {
		file, err := cfg.Load(path)
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, cfg.ErrNotCfg) {
			anyCfg = true // even if it is damaged
		}
		if err != nil {
			r.cannotLoad(path, err)
			continue
		}
		for _, warning := range file.Warnings {
			r.complain("Warning", "%s", warning)
		}
		files = append(files, file)
	}
	if !anyCfg {
		r.complain("ERROR", "No valid cfgs found.")
	}
	return files
}

// refusesOutput reports whether the output of a cfg is sure to be refused, and if
// so complains. A timeline's name may get a suffix, and is then checked as it is written.
func (r *run) refusesOutput(file *cfg.File) bool {
	if len(file.Histograms) == 0 {
		return false
	}
	err := outfile.Check(r.outputName(file.Path))
	if err != nil {
		r.complain("ERROR", "%s: %v", file.Path, err)
		r.status = failure
	}
	return err != nil
}

// apply writes the main view of a cfg.
func (r *run) apply(ctx context.Context, file *cfg.File) {
	views, err := file.Resolve(&r.trace.Info)
	if errors.Is(err, cfg.ErrNoObjects) {
		r.say("%s: Some timeline has 0 objects selected at some level. File creation aborted.\n", file.Path)
		r.complain("ERROR", "%v", err)
		r.status = failure
		return
	}
	if err != nil {
		r.cannotLoad(file.Path, err)
		return
	}
	for _, warning := range views.Warnings[len(file.Warnings):] {
		r.complain("Warning", "%s", warning)
	}
	message := eventsMessage(views, &r.trace.Info)
	if message != "" {
		r.say("%s: %s\n", file.Path, message)
	}
	if message == noEvents {
		r.status = failure
		return
	}
	if timeline, table := views.Main(); table != nil {
		err = r.writeTable(ctx, table, r.outputName(file.Path))
	} else {
		err = r.writeTimeline(ctx, timeline, r.outputName(file.Path))
	}
	if err != nil {
		r.complain("ERROR", "%s: %v", file.Path, err)
		r.status = failure
	}
}
