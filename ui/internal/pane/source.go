package pane

import (
	"cmp"
	"context"
	"image"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// Source is the tab that shows a file of the program, with the time and the
// waiting of each line. Without the file, it lists just those lines.
type Source struct {
	panel[profile.Profile]
	List  *kit.List
	Lines []SourceLine

	chooseFolder func()
	file         kit.Future[sourceQuestion, *engine.Source]
	shown        shownSource
	maxTime      float64 // the largest time of a line
}

// A SourceLine is a line on screen.
type SourceLine struct {
	profile.LineTime
	Text string
}

type sourceQuestion struct {
	Host, Folder string
	Line         run.Line
	Snapshot     int64 // so that a new link brings a new try
}

type shownSource struct {
	profile *profile.Profile
	text    *engine.Source
	line    run.Line
}

// NewSource returns the tab of a trace.
func (e *Env) NewSource(t *model.Trace, chooseFolder func()) *Source {
	s := &Source{chooseFolder: chooseFolder}
	s.List = kit.NewList(s.paintLine)
	s.init(e, t, s.List.Surface, e.profileFuture(t))
	s.file.Compute = func(ctx context.Context, q sourceQuestion) (*engine.Source, error) {
		return engine.ReadSource(ctx, q.Folder, q.Host, q.Line)
	}
	s.file.Done = s.Sync
	return s
}

// Busy implements [Pane].
func (s *Source) Busy() bool { return s.panel.Busy() || s.file.Busy() }

// Stop implements [Pane].
func (s *Source) Stop() {
	s.panel.Stop()
	s.file.Stop()
}

// files lists the source files that have time, the file with the costliest line first.
func files(p *profile.Profile) []string {
	maxTime := map[string]float64{}
	for _, l := range p.Lines {
		maxTime[l.File] = max(maxTime[l.File], l.Time)
	}
	return slices.SortedFunc(maps.Keys(maxTime), func(a, b string) int {
		return cmp.Or(cmp.Compare(maxTime[b], maxTime[a]), cmp.Compare(a, b))
	})
}

// fileOf returns the file of a line, with the folder that the trace gives for it.
func fileOf(p *profile.Profile, line run.Line) run.Line {
	file := run.Line{File: line.File, Folder: line.Folder}
	if i := slices.IndexFunc(p.Lines, func(l profile.LineTime) bool { return l.File == line.File }); i >= 0 && file.Folder == "" {
		file.Folder = p.Lines[i].Folder
	}
	return file
}

// Sync implements [Pane].
func (s *Source) Sync() {
	t := s.trace
	fields := []kit.Field{s.scopeField(profileScope)}
	p, missing := s.askOver(t.PanelSettings.Profile)
	now := shownSource{profile: p, line: t.PanelSettings.Line}
	var remark string
	switch {
	case p == nil:
	case len(p.Lines) == 0:
		missing = "The trace has no source lines here. They come from callers, samples and user functions."
	default:
		names := files(p)
		now.line.File = cmp.Or(now.line.File, names[0])
		fields = append(fields, s.fileField(names, now.line.File))
		now.text, remark = s.read(fileOf(p, now.line))
	}
	s.Bar.Set(append(fields, kit.Button("", "Source folder…", s.chooseFolder)))
	s.setCaption(remark, s.covered())
	if now != s.shown || missing != s.List.Empty {
		s.List.Empty = missing
		s.show(now)
	}
}

// fileField returns the choice among some files and the current file.
func (s *Source) fileField(names []string, current string) kit.Field {
	if !slices.Contains(names, current) {
		names = append(names, current)
	}
	return kit.Choice("File", names, slices.Index(names, current), func(i int) {
		s.trace.ShowSource(run.Line{File: names[i]})
	})
}

// read returns a file's text once it has been found, and else says why not.
func (s *Source) read(file run.Line) (_ *engine.Source, remark string) {
	const choose = "choose the source folder to see the text"
	folder := s.env.Model.SourceFolder(s.trace)
	if folder == "" && file.Folder == "" {
		return nil, choose
	}
	if host := remote.Host(folder); host != "" && !engine.HostNamed(host).IsConnected() {
		return nil, "the source folder is on " + host + ", which is not connected"
	}
	s.file.Ask(sourceQuestion{Host: s.trace.Host(), Folder: folder, Line: file, Snapshot: s.trace.Snapshot().Number})
	switch {
	case s.file.Busy():
		return nil, "looking for " + file.File
	case s.file.Err != nil && folder == "":
		return nil, choose
	case s.file.Err != nil:
		return nil, s.file.Err.Error()
	}
	return s.file.Answer, "time, and in orange waiting, of all threads"
}

func (s *Source) show(now shownSource) {
	moved := now.line != s.shown.line || now.text != s.shown.text || s.shown.profile == nil
	s.shown = now
	s.Lines = nil
	s.maxTime = 0
	if now.text != nil {
		for i, text := range now.text.Lines {
			line := SourceLine{Text: strings.ReplaceAll(text, "\t", "    ")}
			line.Number = i + 1
			s.Lines = append(s.Lines, line)
		}
	}
	var timed []profile.LineTime
	if now.profile != nil {
		timed = now.profile.Lines
	}
	inText := len(s.Lines)
	marked := now.line.Number
	for _, l := range timed {
		if l.File != now.line.File {
			continue
		}
		if l.Number <= inText {
			s.Lines[l.Number-1].LineTime = l
		} else {
			s.Lines = append(s.Lines, SourceLine{LineTime: l})
		}
		if l.Time > s.maxTime && now.line.Number == 0 {
			marked = l.Number
		}
		s.maxTime = max(s.maxTime, l.Time)
	}
	s.List.Length = len(s.Lines)
	if moved {
		s.List.Centre(slices.IndexFunc(s.Lines, func(l SourceLine) bool { return l.Number == marked }))
	}
	s.List.Refresh()
}

func (s *Source) paintLine(pen ink.Pen, i int) {
	l := s.Lines[i]
	y := pen.Middle()
	if l.Time > 0 {
		bar := strip(pen, pen.Px(150), pen.Px(240))
		pen.TextBefore(pen.Px(70), y, pen.Theme.Text, profile.Seconds.Format(l.Time))
		kit.ShareBar(pen, bar, l.Time/s.maxTime, pen.Theme.Accent)
		kit.ShareBar(pen, bar, l.Waiting/s.maxTime, pen.Theme.Warning)
		if l.Waiting > 0 {
			pen.TextBefore(pen.Px(140), y, pen.Theme.Warning, profile.Seconds.Format(l.Waiting))
		}
	}
	pen.TextBefore(pen.Px(284), y, pen.Theme.Faint, strconv.Itoa(l.Number))
	pen.Fill(image.Rect(pen.Px(290), pen.Area.Min.Y, pen.Px(291), pen.Area.Max.Y), pen.Theme.Rule)
	pen.Font = s.List.Monospace()
	pen.Text(pen.Px(298), y, pen.Theme.Text, pen.FitStart(l.Text, pen.Area.Max.X-pen.Px(306)))
}
