package parser

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser/internal/importer"
	"github.com/prvlens/prvlens/trace"
)

// launchFormat is a format that finds its threads, labels and strings as it
// reads. A trace is a folder with a file "launches", whose lines are
//
//	TIME HOST STREAM KERNEL ARGUMENTS
var launchFormat = importer.Format{
	Recognize: func(fsys fs.FS, path string) bool { return importer.Existing(fsys, launchFile(path)) != nil },
	Files:     func(_ fs.FS, path string) []string { return []string{path, launchFile(path)} },
	Open:      openLaunches,
	Discovers: true,
	NoRecords: "there is no launch",
}

const kernelType, argumentsType = 1, 2

func launchFile(folder string) string { return filepath.Join(folder, "launches") }

type launchInput struct {
	file    fs.File
	source  importer.Source
	threads map[string]int // as writers know them
	kernels map[int64]string
}

func openLaunches(ctx context.Context, fsys fs.FS, path string) (importer.Input, error) {
	source, err := importer.Survey(ctx, fsys, []string{launchFile(path)})
	if err != nil {
		return nil, err
	}
	source.TextSize = indexAbove // A small test gets an index too.
	file, err := fsys.Open(launchFile(path))
	return &launchInput{file: file, source: source, threads: map[string]int{}, kernels: map[int64]string{}}, err
}

func (in *launchInput) Source() importer.Source { return in.source }
func (in *launchInput) Close()                  { _ = in.file.Close() }

// Describe puts the threads in the order of their names.
func (in *launchInput) Describe() importer.Description {
	names := slices.Sorted(maps.Keys(in.threads))
	d := importer.Description{Rows: make([]int, len(names))}
	for row, name := range names {
		d.Rows[in.threads[name]] = row
	}
	d.Info.Unit = trace.Nanoseconds
	d.Info.FirstTask = []int{0, 1}
	d.Info.FirstThread = []int{0, len(names)}
	d.Info.Names[trace.Thread] = names
	d.Info.Labels.Types = map[uint32]trace.EventType{kernelType: {Label: "Kernel", Values: maps.Clone(in.kernels)}}
	return d
}

func (in *launchInput) Read(_ context.Context, out importer.Output) (importer.Result, error) {
	var result importer.Result
	w := out.Builder.NewWriter()
	lines := bufio.NewScanner(in.file)
	for line := int64(1); lines.Scan(); line++ {
		if lines.Text() == "" {
			result.Warnings = append(result.Warnings, importer.Warning{Line: line, Text: "no launch"})
			continue
		}
		if err := in.launch(out.Builder, w, lines.Text()); err != nil {
			return result, err
		}
		w.Stage()
		// Each line counts for so much text that it gives a partial trace.
		if err := out.Advance(importer.Position{Read: line, Text: minFirstPartial << line}, w); err != nil {
			return result, err
		}
		if err := w.Flush(); err != nil {
			return result, err
		}
	}
	return result, lines.Err()
}

func (in *launchInput) launch(b *store.Builder, w *store.Writer, line string) error {
	var time int64
	var host, stream, kernel, arguments string
	if _, err := fmt.Sscan(line, &time, &host, &stream, &kernel, &arguments); err != nil {
		panic("a bug in the importer")
	}
	for _, name := range []string{host, stream} {
		if _, known := in.threads[name]; !known {
			thread, err := b.AddThread()
			if err != nil {
				return err
			}
			in.threads[name] = thread
		}
	}
	id, err := b.AddString(arguments)
	in.kernels[time] = kernel
	w.Events(in.threads[stream], 0, time, []int64{kernelType, time, argumentsType, id})
	w.Message(&store.Message{
		Kind: store.LinkLaunch, From: int32(in.threads[host]), To: int32(in.threads[stream]),
		LogicalSend: time, PhysicalSend: time, LogicalRecv: time, PhysicalRecv: time,
	})
	return err
}

// writeLaunches adds the format to the table for one test, and returns a trace's path.
func writeLaunches(t *testing.T, text string) string {
	before := formats
	formats = append([]*importer.Format{&launchFormat}, before...)
	t.Cleanup(func() { formats = before })
	t.Setenv("PRVLENS_CACHE", t.TempDir())
	t.Setenv("PRVLENS_CACHE_SIZE", "")
	folder := t.TempDir()
	if err := os.WriteFile(launchFile(folder), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}

// launchesOf tells the launches of a trace by its names, row by row.
func launchesOf(t *testing.T, tr *trace.Trace) string {
	var told []string
	all := tr.Select(func(uint32) bool { return true })
	for row := range tr.Count(trace.Thread) {
		events := tr.Events(t.Context(), row, 0, all)
		for batch := events.Next(); batch != nil; batch = events.Next() {
			for pair := range slices.Chunk(batch, 2) {
				arguments, err := tr.Text(pair[1].Value)
				if err != nil {
					t.Fatal(err)
				}
				kernel := tr.Labels.Types[kernelType].Values[pair[0].Value]
				told = append(told, fmt.Sprintf("%s runs %s(%s)", tr.Name(trace.Thread, row), kernel, arguments))
			}
		}
		points := tr.Points(t.Context(), row, 0, trace.LogicalSend)
		for batch := points.Next(); batch != nil; batch = points.Next() {
			for _, p := range batch {
				if p.Message.Kind == trace.LinkLaunch {
					told = append(told, tr.Name(trace.Thread, row)+" launches on "+tr.Name(trace.Thread, int(p.Message.To)))
				}
			}
		}
	}
	return strings.Join(told, "; ")
}

func TestImporterThatDiscovers(t *testing.T) {
	path := writeLaunches(t, "10 d c gemm n=4\n\n20 b a axpy n=8\n")
	const first = "c runs gemm(n=4); d launches on c"
	const whole = "a runs axpy(n=8); b launches on a; " + first

	// The second time, all comes from the index.
	for _, want := range [][]string{{first, whole, whole}, {whole}} {
		var traces []*trace.Trace
		tr, err := Open(t.Context(), path, Options{Partial: func(p *trace.Trace) { traces = append(traces, p) }})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, each := range append(traces, tr) {
			got = append(got, launchesOf(t, each))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		if !slices.Equal(tr.Warnings, []string{path + ":2: no launch"}) || !slices.Equal(tr.Files, []string{path, launchFile(path)}) {
			t.Errorf("got the warnings %q and the files %q", tr.Warnings, tr.Files)
		}
		if err := tr.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestImporterThatFails(t *testing.T) {
	for text, want := range map[string]string{"": "there is no launch", "10 d c gemm n=4\n?\n": "a bug in the importer"} {
		_, err := Open(t.Context(), writeLaunches(t, text), Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
		if left, _ := os.ReadDir(os.Getenv("PRVLENS_CACHE")); len(left) > 0 {
			t.Errorf("the cache has %v", left)
		}
	}
}
