package timeline

import (
	"cmp"
	"fmt"

	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Picture is all that is known about a view. The results may be missing, or
// be of another range or size: they are then stretched. Its methods each paint
// one part, over the whole area of a pen.
type Picture struct {
	Info *trace.Info
	View *View

	Legend *Legend
	Frame  *Frame
	Stack  *Stack
	Marks  *Marks

	// Highlight, unless empty, lists the values that keep their full colour.
	Highlight []float64
	// Ranking lists the values of the whole trace by their time, so that those of
	// a [Style.Distinct] view keep their colours at any zoom. If it is nil, the legend's serve.
	Ranking []float64
	// Calls says what each value of a [View.Unfolded] view stands for.
	Calls map[float64]Call
}

func (pic *Picture) palette(t *ink.Theme) *palette {
	p := newPalette(&pic.View.Style, cmp.Or(pic.Legend, &Legend{}), pic.Info.Labels.Colors, t)
	p.highlight = pic.Highlight
	p.ranking = pic.Ranking
	if p.ranking == nil && pic.Legend != nil {
		p.ranking = pic.Legend.Values
	}
	if drawn := pic.View.Drawn(pic.Info); drawn.Encoding == semantic.Codes {
		p.labeler = semantic.NewLabeler(drawn, pic.Info)
	}
	return p
}

// colorMode returns the mode that the legend explains: a stack has no lines or dots.
func (pic *Picture) colorMode() ColorMode {
	if mode := pic.View.Style.Colors; !pic.View.Stacked || !mode.showsHeights() {
		return mode
	}
	return NotNullGradient
}

// Caption says what the picture leaves out: how values that share a pixel are
// reduced, and whether the messages are a sample.
func (pic *Picture) Caption() string {
	style := &pic.View.Style
	if pic.View.isSpread() {
		return "minimum, mean and maximum of the rows"
	}
	if pic.View.Stacked {
		return "rows with each value"
	}
	var parts []string
	if pic.View.Trail != 0 {
		parts = append(parts, "line: "+pic.Info.Labels.Types[pic.View.Trail].Label)
	}
	if m := pic.Marks; m != nil && style.Messages && len(m.Lines) < m.InView {
		drawn := humanize.Comma(int64(len(m.Lines)))
		inView := humanize.Comma(int64(m.InView))
		noun := "messages"
		if pic.Info != nil && pic.Info.TypesByThread != nil && !pic.View.Window.Filter.NoLaunches {
			noun = "links"
		}
		parts = append(parts, fmt.Sprintf("%s of %s %s", drawn, inView, noun))
	}
	mode := "draw mode: " + style.TimeMode.String()
	if f := pic.Frame; f != nil && f.Rows > f.Bands && style.RowMode != style.TimeMode {
		mode += ", across rows " + style.RowMode.String()
	}
	if f := pic.Frame; f != nil && f.Pale != nil && style.Brief {
		mode += ", pale if brief"
	} else if f != nil && f.Pale != nil {
		mode += ", and pale where a value fills less than half a pixel"
	}
	if style.Colors == Punctual {
		mode = "a dot for each burst"
	}
	if pic.View.IsTinted() {
		mode += ", coloured by " + pic.View.DotColors.Name
	}
	return strings.Join(append(parts, mode), " · ")
}
