package studies

import (
	"context"
	"image"
	"image/draw"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/calltree"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// Scaling is the window of a scaling study.
type Scaling struct {
	window
	loader loader
	kind   study.Kind
	target int // the number of threads to extrapolate to, or 0 for the default
	result kit.Future[scalingQuestion, scalingAnswer]
	shown  *study.Scaling // nil until the study is computed

	chart                       *kit.Surface
	picture                     kit.Future[chartQuestion, image.Image]
	times, pop, functions, runs *sheet
	overview                    fyne.CanvasObject
	browser                     *calltree.Browser
	state                       profile.Browser
}

type scalingQuestion struct {
	Runs   []*study.Run
	Part   study.Part
	Kind   study.Kind
	Target int
}

type scalingAnswer struct {
	scaling *study.Scaling
	united  *profile.Profile
}

type chartQuestion struct {
	Scaling *study.Scaling
	Size    image.Point
	Scale   float64
	Theme   ink.Theme
}

// OpenScaling opens the study of some files and folders.
func (h *Host) OpenScaling(paths []string) *Scaling {
	s := &Scaling{times: newSheet(), pop: newSheet(), functions: newSheet(), runs: newSheet()}
	s.chart = kit.NewSurface(s.paintChart)
	s.browser = calltree.New(&s.state, s.update, s.hint)
	s.overview = container.NewVSplit(s.chart, s.times.Surface)
	s.loader.start(h, &s.window, paths)
	s.result.Compute = func(_ context.Context, q scalingQuestion) (scalingAnswer, error) {
		scaling := study.Scale(q.Runs, q.Part, q.Kind, q.Target)
		return scalingAnswer{scaling, study.Unite(scaling.Runs())}, nil
	}
	s.picture.Compute = func(_ context.Context, q chartQuestion) (image.Image, error) {
		return q.Scaling.Charts().Image(q.Size, q.Scale, &q.Theme)
	}
	s.result.Done = s.update
	s.picture.Done = s.chart.Refresh
	s.open(h, "Scaling study", s.update, s.loader.Stop)
	return s
}

const (
	// callTreeTab is the position of the call tree among the tabs.
	callTreeTab = 3
	// maxTarget bounds the number of threads that a user may type.
	maxTarget = 1e9
)

func (s *Scaling) update() {
	s.show(
		page{"Time and Speed-up", s.overview, s.exportCharts},
		page{"POP Table", s.pop.Surface, s.exportPOP},
		page{"Functions", s.functions.Surface, func() []figure.Export { return s.functions.exports("Functions", s.loader.source(), nil) }},
		page{"Call Tree", s.browser.Split, func() []figure.Export { return s.browser.Exports(s.loader.source()) }},
		page{"Runs", s.runs.Surface, func() []figure.Export { return s.runs.exports("Runs", s.loader.source(), nil) }},
	)
	sets, remark := s.loader.runs()
	var answer scalingAnswer
	if sets != nil {
		s.result.Ask(scalingQuestion{Runs: sets[0], Part: s.loader.part, Kind: s.kind, Target: s.target})
		switch {
		case s.result.Busy():
		case s.result.Err != nil:
			remark = s.result.Err.Error()
		default:
			answer = s.result.Answer
		}
	}
	if answer.scaling != s.shown || answer.scaling == nil {
		s.shown = answer.scaling
		s.fill(remark)
	}
	s.browser.Show(answer.united, remark)
	s.bar.Set(s.fields())
}

// fill puts the study into the sheets, or the remark if there is no study.
func (s *Scaling) fill(remark string) {
	s.chart.Refresh()
	result := s.shown
	if result == nil {
		for _, sheet := range []*sheet{s.times, s.pop, s.functions, s.runs} {
			sheet.set(remark)
		}
		return
	}
	rows := result.Table()
	s.pop.grade = func(_, line, column int) *float64 {
		// The first line and the first column are headings.
		if line == 0 || column == 0 || !rows[line-1].IsEfficiency {
			return nil
		}
		return rows[line-1].Values[column-1]
	}
	s.times.set("", paragraph(result.Heading()), result.Cautions(), result.Times())
	s.pop.set("", result.POP())
	s.functions.set("Models need runs of at least three sizes.", result.Models(len(result.Functions)))
	s.runs.set("", study.Listing("Each run's time and placement", result.Runs()))
}

func (s *Scaling) fields() []kit.Field {
	if s.tab == callTreeTab {
		return append(s.browser.Fields(), kit.Check("Each run's largest thread, not its sum", s.state.Maximum, func(on bool) {
			s.state.Maximum = on
			s.update()
		}))
	}
	kind := s.kind
	target := s.target
	if s.shown != nil {
		kind = s.shown.Kind
		target = s.shown.Target
	}
	kindName := func(k study.Kind) string { return string(k) }
	return append(s.loader.fields(&s.window),
		kit.OneOf("Scaling", []study.Kind{study.Strong, study.Weak}, kindName, kind, func(k study.Kind) {
			s.kind = k
			s.update()
		}),
		kit.Number("Extrapolate to", float64(target), func(threads float64) {
			s.target = int(max(0, min(threads, maxTarget)))
			s.update()
		}),
	)
}

func (s *Scaling) paintChart(pen ink.Pen) {
	if s.shown == nil || pen.Area.Dx() < pen.Px(300) || pen.Area.Dy() < pen.Px(100) {
		return
	}
	scale := float64(pen.Px(100)) / 100
	s.picture.Ask(chartQuestion{Scaling: s.shown, Size: pen.Area.Size(), Scale: scale, Theme: *pen.Theme})
	if s.picture.Ready && s.picture.Err == nil {
		draw.Draw(s.chart.Pixels(), pen.Area, s.picture.Answer, image.Point{}, draw.Src)
	}
}

func (s *Scaling) exportCharts() []figure.Export {
	if s.shown == nil {
		return nil
	}
	d := &figure.Document{Title: "Scaling", Source: s.loader.source(), Records: s.shown.Records()}
	d.Add(figure.ScalingCharts(s.shown, figure.WideWidth))
	return append([]figure.Export{figure.Ready(d)}, s.times.exports("Times", d.Source, d.Records)...)
}

func (s *Scaling) exportPOP() []figure.Export {
	if s.shown == nil {
		return nil
	}
	d := &figure.Document{Title: "POP efficiencies", Source: s.loader.source(), Records: s.shown.Records()}
	d.Add(figure.POP(s.shown), &figure.Paragraph{Text: s.shown.Part, IsAside: true})
	return []figure.Export{figure.Ready(d)}
}
