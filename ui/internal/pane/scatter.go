package pane

import (
	"context"
	"fmt"
	"image"
	"image/draw"

	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/plots"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A Scatter plots bursts by their instructions and IPC.
type Scatter struct {
	*kit.Surface

	env     *Env
	trace   *model.Trace
	bursts  plots.Bursts
	picture kit.Future[scatterQuestion, scatterPicture]
}

type scatterQuestion struct {
	Bursts plots.Bursts
	Size   image.Point
	Scale  float64
	Theme  ink.Theme
}

type scatterPicture struct {
	pixels image.Image
	dots   []image.Point // by burst
}

func newScatter(e *Env, t *model.Trace, reveal func(diagnosis.Burst)) *Scatter {
	s := &Scatter{env: e, trace: t}
	s.Surface = kit.NewSurface(s.paint)
	s.Least = fyne.NewSize(200, 100)
	s.picture.Compute = drawScatter
	s.picture.Done = s.Refresh
	s.OnHover = s.onHover
	s.OnClick = func(at image.Point) {
		if burst, found := s.burstAt(at); found {
			reveal(burst)
		}
	}
	return s
}

func drawScatter(_ context.Context, q scatterQuestion) (scatterPicture, error) {
	pixels, err := plots.Drawing(q.Bursts.Draw).Image(q.Size, q.Scale, &q.Theme)
	picture := scatterPicture{pixels: pixels}
	for _, dot := range q.Bursts.Dots {
		picture.dots = append(picture.dots, image.Pt(int(float64(dot.X)*q.Scale), q.Size.Y-int(float64(dot.Y)*q.Scale)))
	}
	return picture, err
}

func (s *Scatter) show(bursts plots.Bursts) {
	s.bursts = bursts
	s.Refresh()
}

func (s *Scatter) paint(pen ink.Pen) {
	if s.bursts.Scatter == nil || len(s.bursts.Scatter.Bursts) == 0 {
		return
	}
	s.picture.Ask(scatterQuestion{Bursts: s.bursts, Size: pen.Area.Size(), Scale: float64(pen.Px(100)) / 100, Theme: *pen.Theme})
	switch {
	case !s.picture.Ready:
	case s.picture.Err != nil:
		pen.Remark(pen.Theme.Warning, s.picture.Err.Error())
	default:
		draw.Draw(s.Pixels(), pen.Area, s.picture.Answer.pixels, image.Point{}, draw.Src)
	}
}

// Dots returns the pixel of each burst.
func (s *Scatter) Dots() []image.Point { return s.picture.Answer.dots }

// burstAt returns the burst whose dot is nearest to a pixel, if one is near.
func (s *Scatter) burstAt(at image.Point) (nearest diagnosis.Burst, found bool) {
	least := s.Px(8) * s.Px(8)
	for i, dot := range s.Dots() {
		offset := dot.Sub(at)
		if distance := offset.X*offset.X + offset.Y*offset.Y; distance <= least {
			least = distance
			nearest = s.picture.Question.Bursts.Scatter.Bursts[i]
			found = true
		}
	}
	return nearest, found
}

func (s *Scatter) onHover(at image.Point) {
	scatter := s.picture.Question.Bursts.Scatter
	burst, found := s.burstAt(at)
	switch {
	case at == kit.Outside || scatter == nil:
		s.env.hint()
	case !found:
		s.env.hint(fmt.Sprintf("%s of %s bursts, each as likely to be shown as it is long.",
			humanize.Comma(int64(len(scatter.Bursts))), humanize.Comma(int64(scatter.Total))))
	default:
		figures := fmt.Sprintf("%s instructions at IPC %.2f, for %s",
			humanize.Comma(int64(burst.Instructions)), burst.IPC, s.trace.Clock().Duration(burst.Duration()))
		s.env.hint(figures, scatter.Regions[burst.Region].Name, "Click to zoom to it.")
	}
}
