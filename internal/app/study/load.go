package study

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/hardware"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/trace"
)

// A Choice says which part of each trace to study.
type Choice struct {
	// Iterations, if they name an event, stand for the whole trace. The run then has no focus.
	Iterations
	// Focus has, by path, the focus of each trace in which a user has moved it.
	Focus map[string]trace.Span
}

// Find returns the paths of the runs among some traces, Cube profiles and folders of them.
func Find(ctx context.Context, paths []string) (files []string, _ error) {
	for _, path := range paths {
		found, err := runsAt(ctx, path)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no traces or Cube profiles", path)
		}
		for _, file := range found {
			if !slices.Contains(files, file) { // A run that is named twice is not its own repeat.
				files = append(files, file)
			}
		}
	}
	return files, nil
}

// Progress says how far the reading of some runs is.
type Progress struct {
	Done, Total int // runs
	// Path is that of the run that is being read, and Status says how far that one is.
	Path   string
	Status engine.Status
}

// Load reads those runs, one after another. Unless notify is nil, it is called
// before each run and at each step in it, from any goroutine but one call at a time.
func Load(ctx context.Context, paths []string, choice Choice, notify func(Progress)) ([]*Run, error) {
	files, err := Find(ctx, paths)
	if err != nil {
		return nil, err
	}
	if choice.Event == 0 {
		engine.PrepareRuns(ctx, slices.DeleteFunc(slices.Clone(files), cubex.Is))
	}
	var runs []*Run
	for i, path := range files {
		tell := func(s engine.Status) {
			if notify != nil {
				notify(Progress{Done: i, Total: len(files), Path: path, Status: s})
			}
		}
		tell(engine.Status{})
		r, err := read(ctx, path, choice, tell)
		if err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	Name(runs)
	return runs, nil
}

func read(ctx context.Context, path string, choice Choice, notify func(engine.Status)) (*Run, error) {
	if !cubex.Is(path) {
		r := &Run{Path: path}
		return r, r.readTrace(ctx, choice, notify)
	}
	if choice.Event != 0 {
		return nil, fmt.Errorf("%s: a Cube profile has no events to choose iterations by", path)
	}
	r, err := ReadProfile(ctx, path)
	if err == nil && r.Seconds <= 0 {
		return nil, errors.New(path + ": the profile has no time to study")
	}
	return r, err
}

// maxFolderDepth is how many levels of folders are searched.
const maxFolderDepth = 3

// IsRun reports whether a file is named like a trace, a profiler's capture or a Cube profile.
func IsRun(name string) bool { return isSurelyRun(name) || engine.IsCaptureName(name) }

// isSurelyRun reports whether a file has a name that only runs have.
func isSurelyRun(name string) bool { return engine.IsTrace(name) || cubex.Is(name) }

// runsAt returns the runs that a user means by a path.
func runsAt(ctx context.Context, path string) ([]string, error) {
	if IsRun(path) {
		return []string{path}, nil
	}
	runs, err := runsIn(ctx, path, maxFolderDepth)
	if err != nil || len(runs) > 0 {
		return runs, err
	}
	// Captures count only where nothing else does, since a .json lies beside many a trace.
	return capturesIn(ctx, path, maxFolderDepth)
}

// capturesIn returns the folders, from one on down, whose files make a profiler's capture.
func capturesIn(ctx context.Context, folder string, depth int) (runs []string, _ error) {
	files, err := engine.List(ctx, folder)
	if err != nil {
		return nil, err
	}
	isCapture, err := engine.IsCapture(ctx, folder)
	if err != nil {
		return nil, err
	}
	if isCapture {
		runs = append(runs, remote.Join(folder, ""))
	}
	for _, f := range files {
		if !f.IsFolder || depth == 1 {
			continue
		}
		more, err := capturesIn(ctx, remote.Join(folder, f.Name), depth-1)
		if err != nil {
			return nil, err
		}
		runs = append(runs, more...)
	}
	return runs, nil
}

// runsIn returns a file itself, or the runs below a folder.
func runsIn(ctx context.Context, path string, depth int) (runs []string, _ error) {
	if isSurelyRun(path) {
		return []string{path}, nil
	}
	files, err := engine.List(ctx, path)
	if err != nil {
		return nil, err
	}
	// A folder of Score-P's or Scalasca's holds one run, in several forms.
	for _, name := range []string{"traces.otf2", "profile.cubex", "summary.cubex", "scout.cubex"} {
		if slices.ContainsFunc(files, func(f engine.File) bool { return f.Name == name }) {
			return []string{remote.Join(path, name)}, nil
		}
	}
	seen := map[string]bool{}
	for _, f := range files {
		below := remote.Join(path, f.Name)
		uncompressed := strings.TrimSuffix(strings.TrimSuffix(f.Name, ".gz"), ".zst")
		switch {
		case f.IsFolder && isConverted(f.Name, files):
		case f.IsFolder && depth > 1:
			more, err := runsIn(ctx, below, depth-1)
			if err != nil {
				return nil, err
			}
			runs = append(runs, more...)
		case !f.IsFolder && !seen[uncompressed] && isSurelyRun(f.Name):
			runs = append(runs, below)
			seen[uncompressed] = true
		}
	}
	return runs, ctx.Err()
}

// isConverted reports whether a folder has the raw files of a trace that lies beside it.
func isConverted(folder string, files []engine.File) bool {
	stem, isRecording := strings.CutSuffix(folder, tracefile.FolderSuffix)
	return isRecording && slices.ContainsFunc(files, func(f engine.File) bool { return tracefile.IsPRV(f.Name) && tracefile.Stem(f.Name) == stem })
}

// Name names runs by as few of the last parts of their paths as tell them apart.
func Name(runs []*Run) {
	for parts := 1; ; parts++ {
		paths := map[string]string{}
		distinct := true
		for _, r := range runs {
			all := strings.Split(filepath.ToSlash(r.Path), "/")
			r.Name = strings.Join(all[max(0, len(all)-parts):], "/")
			if other, taken := paths[r.Name]; taken && other != r.Path {
				distinct = false
			}
			paths[r.Name] = r.Path
			if r.focus != nil {
				r.focus.Name = r.Name
			}
		}
		if distinct {
			return
		}
	}
}

func (r *Run) readTrace(ctx context.Context, choice Choice, notify func(engine.Status)) error {
	var notices []string // Only the status that ends the loading has one.
	handle := engine.Open(ctx, r.Path, engine.Options{Notify: func(s engine.Status) {
		if s.Notice != "" {
			notices = append(notices, s.Notice)
			s.Notice = "" // It is told with the run's notes.
		}
		notify(s)
	}})
	defer func() { _ = handle.Close() }() // The trace was only read, so an error loses nothing.
	s, err := handle.Wait()
	if err != nil {
		return err
	}
	r.Notes = slices.Concat(s.Info.Warnings, notices)
	r.job = s.Info.Job
	r.CPU = hardware.CPUs(r.job)
	r.addThreads(s.Info)
	if r.Threads == 0 {
		return errors.New(r.Path + ": the trace has no threads of a host to study")
	}
	span, err := choice.Span(ctx, s)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Path, err)
	}
	if err := r.measureSpan(ctx, s, span); err != nil || choice.Event != 0 {
		return err
	}
	return r.readFocus(ctx, s, choice.Focus[r.Path])
}

func (r *Run) measureSpan(ctx context.Context, s *engine.Snapshot, span trace.Span) error {
	report, err := s.Diagnose(ctx, span)
	if err != nil {
		return err
	}
	r.Profile, err = s.Profile(ctx, span)
	if err != nil {
		return err
	}
	r.Span = span
	r.Seconds = report.To - report.From
	r.Efficiency = report.Efficiency
	r.verdict = report.Verdict
	if report.Devices != nil {
		r.deviceSeconds = float64(report.Devices.Elapsed) / 1e9
	}
	r.measure()
	return nil
}

// ReadProfile reads the run of a Cube profile.
func ReadProfile(ctx context.Context, path string) (*Run, error) {
	file, err := engine.ReadProfile(ctx, path)
	if err != nil {
		return nil, err
	}
	r := &Run{Path: path, Efficiency: new(efficiency.Result)}
	r.Ranks = file.Ranks
	r.Threads = file.Threads
	r.threads = file.HostThreads
	r.notComputing = file.NotComputing
	r.RankNode = file.RankNode
	r.Profile = file.Profile
	r.Notes = file.Notes
	if r.Threads > 0 {
		r.measure()
		r.estimate()
	}
	return r, nil
}
