package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// Iterations choose the part of each trace to study by an event whose value is
// the number of the iteration that it begins. The zero value is the whole trace.
type Iterations struct {
	Event       uint32
	First, Last int64 // A bound of 0 means the first or the last that there is.
}

// ParseRange reads a range such as 3-10, 3- or 5.
func (it *Iterations) ParseRange(text string) error {
	firstText, lastText, isRange := strings.Cut(strings.ReplaceAll(text, " ", ""), "-")
	if !isRange {
		lastText = firstText
	}
	first, firstErr := parseBound(firstText)
	last, lastErr := parseBound(lastText)
	inOrder := last == 0 || first <= last
	if firstErr != nil || lastErr != nil || last < 0 || last == math.MaxInt64 || !inOrder {
		return fmt.Errorf("%q is not a range of iterations like 3-10", text)
	}
	it.First, it.Last = first, last
	return nil
}

// parseBound reads the number of an iteration, which is 0 if it is left out.
func parseBound(text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	return strconv.ParseInt(text, 10, 64)
}

// Span returns the time from the first iteration's earliest event to the last's end.
func (it Iterations) Span(ctx context.Context, s *engine.Snapshot) (span trace.Span, _ error) {
	if it.Event == 0 {
		return trace.Span{To: s.Info.End}, nil
	}
	if !slices.Contains(s.Info.EventTypes, it.Event) {
		return span, fmt.Errorf("there are no events of type %d", it.Event)
	}
	find := func(value int64, backward bool) (*timeline.Place, error) {
		start := timeline.Place{Position: -1}
		if backward {
			start.Time = s.Info.End + 1
		}
		return s.Find(ctx, new(timeline.View), timeline.Target{IsEvent: true, Type: it.Event, Value: value, AnyValue: value == 0}, start, backward)
	}
	begin, err := find(it.First, false)
	if err != nil {
		return span, err
	}
	if begin == nil {
		return span, fmt.Errorf("there is no iteration %d", it.First)
	}
	var end *timeline.Place
	if it.Last != 0 { // An iteration ends as the next begins.
		end, err = find(it.Last+1, false)
	}
	if end == nil && err == nil {
		end, err = find(0, true)
	}
	if err != nil {
		return span, err
	}
	if end == nil || end.Time <= begin.Time {
		return span, fmt.Errorf("the events of type %d span no time", it.Event)
	}
	return trace.Span{From: begin.Time, To: end.Time}, nil
}

// Load reads the runs of some traces, Cube profiles and folders of them, one
// after another. It tells progress of each before it starts.
func Load(ctx context.Context, paths []string, it Iterations, progress func(done, total int, path string)) ([]*Run, error) {
	var files []string
	for _, path := range paths {
		found, err := runsIn(ctx, path, maxFolderDepth)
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
	var runs []*Run
	for i, path := range files {
		progress(i, len(files), path)
		r := &Run{Path: path}
		read := r.readTrace
		if cubex.Is(path) {
			read = r.readProfile
		}
		if err := read(ctx, it); err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	Name(runs)
	return runs, nil
}

// maxFolderDepth is how many levels of folders are searched.
const maxFolderDepth = 3

// IsRun reports whether a file is named like a trace or a Cube profile.
func IsRun(name string) bool { return engine.IsTrace(name) || cubex.Is(name) }

// runsIn returns a file itself, or the runs below a folder.
func runsIn(ctx context.Context, path string, depth int) (runs []string, _ error) {
	if IsRun(path) {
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
		case f.IsFolder && depth > 1:
			more, err := runsIn(ctx, below, depth-1)
			if err != nil {
				return nil, err
			}
			runs = append(runs, more...)
		case !f.IsFolder && !seen[uncompressed] && IsRun(f.Name):
			runs = append(runs, below)
			seen[uncompressed] = true
		}
	}
	return runs, ctx.Err()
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
		}
		if distinct {
			return
		}
	}
}

func (r *Run) readTrace(ctx context.Context, it Iterations) error {
	handle := engine.Open(ctx, r.Path, engine.Options{})
	defer func() { _ = handle.Close() }() // The trace was only read, so an error loses nothing.
	s, err := handle.Wait()
	if err != nil {
		return err
	}
	span, err := it.Span(ctx, s)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Path, err)
	}
	report, err := s.Diagnose(ctx, span)
	if err != nil {
		return err
	}
	r.Profile, err = s.Profile(ctx, span)
	if err != nil {
		return err
	}
	info := s.Info
	r.addHostThreads(info)
	r.Seconds = report.To - report.From
	r.Efficiency = report.Efficiency
	r.Notes = info.Warnings
	if r.Threads == 0 {
		return errors.New(r.Path + ": the trace has no threads of a host to study")
	}
	r.measure()
	return nil
}

// addHostThreads counts a trace's ranks and threads. Streams and rows of metrics are neither.
func (r *Run) addHostThreads(info *trace.Info) {
	for task := range info.Count(trace.Task) {
		before := len(r.threads)
		first, end := info.Within(trace.Task, task, trace.Thread)
		for thread := first; thread < end; thread++ {
			if isHostThread(info, thread) {
				r.threads = append(r.threads, cubex.Thread{Leaf: thread, Rank: r.Ranks})
			}
		}
		if len(r.threads) == before {
			continue
		}
		r.Ranks++
		if task < len(info.TaskNode) {
			r.RankNode = append(r.RankNode, info.Name(trace.Node, info.TaskNode[task]))
		}
	}
	r.Threads = len(r.threads)
}

func isHostThread(info *trace.Info, thread int) bool {
	name := info.Name(trace.Thread, thread)
	return !strings.HasPrefix(name, extrae.StreamPrefix) && !strings.HasPrefix(name, extrae.MetricsPrefix)
}

func (r *Run) readProfile(ctx context.Context, it Iterations) error {
	if it.Event != 0 {
		return fmt.Errorf("%s: a Cube profile has no events to choose iterations by", r.Path)
	}
	file, err := engine.ReadProfile(ctx, r.Path)
	if err != nil {
		return err
	}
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
	if r.Seconds <= 0 {
		return errors.New(r.Path + ": the profile has no time to study")
	}
	return nil
}
