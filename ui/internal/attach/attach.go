// Package attach shows a running job in the main window, as File > Attach does: the Moment panel
// has its merged stacks, and the Source panel the ranks that stand at each line.
//
// The job is only looked at when the user asks, and nothing stays attached to it in between.
package attach

import (
	"context"
	"fmt"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/live/inspect"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// A Job is the part of the window that shows one running job.
type Job struct {
	*fyne.Container
	Target inspect.Target
	Moment *pane.Prose
	Source *Source

	env     *pane.Env
	bar     *kit.Form
	caption *kit.Surface
	detach  func()

	looks  kit.Future[question, *inspect.Report]
	asked  question
	report *inspect.Report // the last that has come; it stays when the job has ended
	seenAt time.Time
}

// A question is numbered, since the same request has a new answer each time.
type question struct {
	Number int
	Watch  watch
}

// A watch is a choice of how long to look.
type watch struct {
	name     string
	looks    int
	interval time.Duration
}

var watches = []watch{
	{"1 second", inspect.DefaultLooks, inspect.DefaultInterval},
	{"10 seconds", 11, time.Second},
	{"1 minute", 31, 2 * time.Second},
}

// New takes a first look at a job. The function detach is called when the user has done with it.
func New(env *pane.Env, target inspect.Target, detach func()) *Job {
	j := &Job{Target: target, env: env, detach: detach, Moment: env.NewProse(), bar: kit.NewBar(env.Model.Refuse)}
	j.Source = newSource(env, target.Host)
	j.caption = kit.NewSurface(j.paintCaption)
	j.looks.Compute = func(ctx context.Context, q question) (*inspect.Report, error) {
		return inspect.Inspect(ctx, inspect.Request{Target: target, Looks: q.Watch.looks, Interval: q.Watch.interval})
	}
	j.looks.Done = j.takeAnswer
	moment := titled(fmt.Sprint("Moment of ", target), container.NewStack(j.caption, j.bar.Container), j.Moment.Surface)
	split := container.NewHSplit(moment, titled("Source", j.Source.bar.Container, j.Source.List.Surface))
	split.Offset = 0.45
	j.Container = container.NewStack(split)
	j.look(watches[0])
	return j
}

// titled returns a panel under its tab and its bar.
func titled(title string, bar, body fyne.CanvasObject) fyne.CanvasObject {
	tab := kit.NewTabs(func(int) {})
	tab.Set([]string{title}, 0)
	return container.NewBorder(container.NewVBox(tab.Surface, bar), nil, nil, nil, body)
}

// Busy reports whether an answer is still to come.
func (j *Job) Busy() bool { return j.looks.Busy() || j.Source.text.Busy() }

// Stop abandons what has been asked. The job runs on.
func (j *Job) Stop() {
	j.looks.Stop()
	j.Source.text.Stop()
}

func (j *Job) look(w watch) {
	j.asked = question{Number: j.asked.Number + 1, Watch: w}
	j.looks.Ask(j.asked)
	j.sync()
}

func (j *Job) takeAnswer() {
	if j.looks.Err == nil {
		j.report = j.looks.Answer
		j.seenAt = time.Now()
		j.Source.setReport(j.report)
	}
	j.sync()
}

func (j *Job) sync() {
	j.bar.Set([]kit.Field{
		kit.Button("", "Look again", func() { j.look(j.asked.Watch) }).If(!j.looks.Busy()),
		kit.OneOf("for", watches, func(w watch) string { return w.name }, j.asked.Watch, j.look),
		kit.Button("", "Copy", j.copy).If(j.report != nil),
		kit.Button("", "Detach", j.detach),
	})
	j.caption.Refresh()
	j.Moment.Set(j.paragraphs(), fmt.Sprintf("Looking at %s…", j.Target))
}

func (j *Job) copy() {
	fyne.CurrentApp().Clipboard().SetContent(j.report.Text(0))
	j.env.Model.Say("Copied the stacks")
}

func (j *Job) paintCaption(pen ink.Pen) {
	var note string
	switch {
	case j.looks.Busy():
		note = "looking…"
	case j.report != nil:
		note = "seen at " + j.seenAt.Format(time.TimeOnly)
	}
	right := pen.Area.Max.X - pen.Px(10)
	pen.TextBefore(right, pen.Middle(), pen.Theme.Faint, pen.FitStart(note, right-pen.Px(int(j.bar.End())+8)))
}
