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
	most         float64 // the largest time of a line
}

// A SourceLine is a line on screen.
type SourceLine struct {
	profile.LineTime
	Text string
}

type sourceQuestion struct {
	Folder, Name string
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
	s.init(e, t, s.List.Surface, (*engine.Snapshot).Profile, s.Sync)
	s.file.Compute = func(ctx context.Context, q sourceQuestion) (*engine.Source, error) {
		return engine.ReadSource(ctx, q.Folder, q.Name)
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

// files lists those that have time, the one with the costliest line first.
func files(p *profile.Profile) []string {
	most := map[string]float64{}
	for _, l := range p.Lines {
		most[l.File] = max(most[l.File], l.Time)
	}
	return slices.SortedFunc(maps.Keys(most), func(a, b string) int { return cmp.Or(cmp.Compare(most[b], most[a]), cmp.Compare(a, b)) })
}

// Sync implements [Pane].
func (s *Source) Sync() {
	t, fields := s.trace, []kit.Field{s.scopeField(profileScope)}
	p, missing := s.ask(t.Covered(t.Inquiry.Profile))
	now, note := shownSource{profile: p, line: t.Inquiry.Line}, s.covered()
	if p != nil && len(p.Lines) == 0 {
		missing = "The trace has no source lines here. They come from callers, samples and user functions."
	} else if p != nil {
		names := files(p)
		if now.line.File = cmp.Or(now.line.File, names[0]); !slices.Contains(names, now.line.File) {
			names = append(names, now.line.File)
		}
		fields = append(fields, kit.Choice("File", names, slices.Index(names, now.line.File), func(i int) { t.ShowSource(run.Line{File: names[i]}) }))
		var remark string
		now.text, remark = s.read(now.line.File)
		note = remark + " · " + note
	}
	s.Bar.Set(append(fields, kit.Button("", "Source folder…", s.chooseFolder)))
	if s.tell(note); now != s.shown || missing != s.List.Empty {
		s.List.Empty = missing
		s.show(now)
	}
}

// read returns a file's text once it has been found, and else says why not.
func (s *Source) read(name string) (_ *engine.Source, remark string) {
	folder := s.env.Model.SourceFolder(s.trace)
	if folder == "" {
		return nil, "choose the source folder to see the text"
	} else if host := remote.Host(folder); host != "" && !engine.HostNamed(host).IsConnected() {
		return nil, "the source folder is on " + host + ", which is not connected"
	}
	switch s.file.Ask(sourceQuestion{folder, name, s.trace.Snapshot().Number}); {
	case s.file.Busy():
		return nil, "looking for " + name
	case s.file.Err != nil:
		return nil, s.file.Err.Error()
	}
	return s.file.Answer, "time, and in orange waiting, of all threads"
}

func (s *Source) show(now shownSource) {
	moved := now.line != s.shown.line || now.text != s.shown.text || s.shown.profile == nil
	s.shown, s.Lines, s.most = now, nil, 0
	if now.text != nil {
		for i, text := range now.text.Lines {
			s.Lines = append(s.Lines, SourceLine{profile.LineTime{Line: run.Line{Number: i + 1}}, strings.ReplaceAll(text, "\t", "    ")})
		}
	}
	inText, marked := len(s.Lines), now.line.Number
	for _, l := range cmp.Or(now.profile, new(profile.Profile)).Lines {
		if l.File != now.line.File {
			continue
		}
		if l.Number <= inText {
			s.Lines[l.Number-1].LineTime = l
		} else {
			s.Lines = append(s.Lines, SourceLine{LineTime: l})
		}
		if l.Time > s.most && now.line.Number == 0 {
			marked = l.Number
		}
		s.most = max(s.most, l.Time)
	}
	if s.List.Length = len(s.Lines); moved {
		s.List.Centre(slices.IndexFunc(s.Lines, func(l SourceLine) bool { return l.Number == marked }))
	}
	s.List.Refresh()
}

func (s *Source) paintLine(pen ink.Pen, i int) {
	l, y := s.Lines[i], pen.Middle()
	if bar := strip(pen, pen.Px(150), pen.Px(240)); l.Time > 0 {
		pen.TextBefore(pen.Px(70), y, pen.Theme.Text, profile.Seconds.Format(l.Time))
		kit.ShareBar(pen, bar, l.Time/s.most, pen.Theme.Accent)
		if kit.ShareBar(pen, bar, l.Waiting/s.most, pen.Theme.Warning); l.Waiting > 0 {
			pen.TextBefore(pen.Px(140), y, pen.Theme.Warning, profile.Seconds.Format(l.Waiting))
		}
	}
	pen.TextBefore(pen.Px(284), y, pen.Theme.Faint, strconv.Itoa(l.Number))
	pen.Fill(image.Rect(pen.Px(290), pen.Area.Min.Y, pen.Px(291), pen.Area.Max.Y), pen.Theme.Rule)
	pen.Font = s.List.Monospace()
	pen.Text(pen.Px(298), y, pen.Theme.Text, pen.FitStart(l.Text, pen.Area.Max.X-pen.Px(306)))
}
