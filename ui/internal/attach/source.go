package attach

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/live/inspect"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/numberset"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// Source is the panel that shows a file of the program, with the ranks that stand at each line.
type Source struct {
	List  *kit.List
	Lines []Line

	bar    *kit.Form
	text   kit.Future[sourceQuestion, *engine.Source]
	folder string // where the user says that the files are

	report *inspect.Report
	file   string
	marked int // the number of a line
}

// A Line is a line of the file.
type Line struct {
	Text string
	// Here has the ranks whose innermost line this is, and Within those that are in a call which it has made.
	Here, Within []int
}

type sourceQuestion struct{ Folder, File string }

func newSource(env *pane.Env, host string) *Source {
	prefs := env.Model.Prefs
	s := &Source{bar: kit.NewBar(env.Model.Refuse), folder: cmp.Or(prefs.HostSources[host], prefs.SourceFolder)}
	s.List = kit.NewList(s.paintLine)
	s.List.OnHover = func(at image.Point) { env.Hint(s.describe(s.List.LineAt(at))) }
	s.text.Compute = func(ctx context.Context, q sourceQuestion) (*engine.Source, error) {
		folder, name := path.Split(q.File)
		return engine.ReadSource(ctx, q.Folder, host, producer.Line{File: name, Folder: folder})
	}
	s.text.Done = s.sync
	s.sync()
	return s
}

// setReport shows the line of the rarest stack that has one.
func (s *Source) setReport(r *inspect.Report) {
	s.report = r
	var site stack.Frame
	for _, g := range s.stacks() {
		site = cmp.Or(site, g.Frames.Site())
	}
	s.show(site.File, site.Line)
}

// stacks returns those of all threads. Where none could be read, those of the recording serve.
func (s *Source) stacks() (groups []stack.Group) {
	if s.report == nil {
		return nil
	}
	for _, g := range s.report.Groups {
		groups = append(groups, g.Group)
	}
	for _, g := range s.report.Threads {
		groups = append(groups, g.Group)
	}
	if len(groups) == 0 && s.report.Recorded != nil {
		for _, w := range s.report.Recorded.Waits {
			groups = append(groups, stack.Group{Ranks: w.Ranks, Frames: w.Frames})
		}
	}
	return groups
}

func (s *Source) show(file string, line int) {
	s.file = file
	s.marked = line
	s.sync()
}

func (s *Source) sync() {
	s.bar.Set(s.fields())
	s.Lines, s.List.Empty = s.read()
	for _, g := range s.stacks() {
		for _, f := range g.Frames {
			if f.File != s.file || f.Line < 1 || f.Line > len(s.Lines) {
				continue
			}
			line := &s.Lines[f.Line-1]
			if f == g.Frames.Site() {
				line.Here = numberset.Union(line.Here, g.Ranks)
			} else {
				line.Within = numberset.Union(line.Within, g.Ranks)
			}
		}
	}
	s.List.Length = len(s.Lines)
	s.List.Centre(s.marked - 1)
	s.List.Refresh()
}

func (s *Source) fields() []kit.Field {
	folder := kit.Button("", "Source folder…", s.askForFolder)
	if s.file == "" {
		return []kit.Field{folder.If(false)}
	}
	firstLines := map[string]int{s.file: s.marked}
	for _, g := range s.stacks() {
		for _, f := range g.Frames {
			if f.Place() != "" {
				firstLines[f.File] = cmp.Or(firstLines[f.File], f.Line)
			}
		}
	}
	file := kit.OneOf("File", slices.Sorted(maps.Keys(firstLines)), path.Base, s.file, func(file string) { s.show(file, firstLines[file]) })
	return []kit.Field{file, folder}
}

func (s *Source) askForFolder() {
	kit.Ask(s.List.Canvas(), "Source folder", "A path, or HOST:PATH. Files are looked for by name, anywhere below it.", s.folder, "Use", func(text string) error {
		s.folder = strings.TrimSpace(text)
		if remote.Host(s.folder) == "" {
			s.folder = remote.ExpandHome(s.folder)
		}
		s.sync()
		return nil
	})
}

// read returns the lines of the file once it has been found, and else says why not.
func (s *Source) read() (lines []Line, remark string) {
	switch {
	case s.report == nil:
		return nil, ""
	case s.file == "":
		return nil, "The stacks have no source lines."
	}
	s.text.Ask(sourceQuestion{Folder: s.folder, File: s.file})
	switch {
	case s.text.Busy():
		return nil, "Looking for " + path.Base(s.file) + "…"
	case s.text.Err != nil && s.folder == "":
		return nil, "Choose the source folder, since " + s.file + " cannot be read."
	case s.text.Err != nil:
		return nil, s.text.Err.Error()
	}
	for _, text := range s.text.Answer.Lines {
		lines = append(lines, Line{Text: strings.ReplaceAll(text, "\t", "    ")})
	}
	return lines, ""
}

// describe returns the hint for a line, by its position.
func (s *Source) describe(i int) string {
	if i < 0 {
		return ""
	}
	var parts []string
	if ranks := s.Lines[i].Here; ranks != nil {
		parts = append(parts, fmt.Sprint("At this line: ", stack.Who(ranks)))
	}
	if ranks := s.Lines[i].Within; ranks != nil {
		parts = append(parts, fmt.Sprint("In a call from this line: ", stack.Who(ranks)))
	}
	return strings.Join(parts, "  ·  ")
}

func (s *Source) paintLine(pen ink.Pen, i int) {
	const ranksEdge, numbersEdge, gutterEdge = 84, 124, 130
	line := s.Lines[i]
	y := pen.Middle()
	ranks, color := line.Within, pen.Theme.Faint
	if line.Here != nil {
		ranks, color = line.Here, pen.Theme.Accent
	}
	pen.Text(pen.Px(8), y, color, pen.FitStart(numberset.Format(ranks), pen.Px(ranksEdge-8)))
	pen.TextBefore(pen.Px(numbersEdge), y, pen.Theme.Faint, strconv.Itoa(i+1))
	pen.Fill(image.Rect(pen.Px(gutterEdge), pen.Area.Min.Y, pen.Px(gutterEdge)+1, pen.Area.Max.Y), pen.Theme.Rule)
	x := pen.Px(gutterEdge + 8)
	pen.Font = s.List.Monospace()
	pen.Text(x, y, pen.Theme.Text, pen.FitStart(line.Text, pen.Area.Max.X-x-pen.Px(8)))
}
