package pane

import (
	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// figures lists the shares of time and the efficiencies of a report, as bars.
type figures struct {
	*kit.List
	lines []figureLine
}

// A figureLine is one line of that list.
type figureLine struct {
	diagnosis.Factor
	isHeading, needsAttention bool
}

func newFigures() *figures {
	f := new(figures)
	f.List = kit.NewList(f.paintLine)
	f.Least = fyne.NewSize(340, 0)
	return f
}

// set shows the figures of a report, which may be nil.
func (f *figures) set(r *diagnosis.Report) {
	if r == nil && f.lines == nil {
		return
	}
	f.lines = nil
	if r != nil {
		f.addDeviceShares(r)
		f.addShares(r)
		f.addFactors(r)
	}
	f.Length = len(f.lines)
	f.Refresh()
}

func (f *figures) addHeading(title string) {
	f.lines = append(f.lines, figureLine{Factor: diagnosis.Factor{Name: title}, isHeading: true})
}

func (f *figures) addDeviceShares(r *diagnosis.Report) {
	for i, share := range r.DeviceShares() {
		if i == 0 {
			f.addHeading(diagnosis.DeviceTimeTitle)
		}
		isLoss := i > 0 // The first line is that of computing.
		f.lines = append(f.lines, figureLine{Factor: share, needsAttention: isLoss && !r.Healthy && *share.Value >= diagnosis.Serious})
	}
}

func (f *figures) addShares(r *diagnosis.Report) {
	f.addHeading(r.TimeTitle())
	for _, share := range r.TimeShares() {
		line := diagnosis.Factor{Name: share.Title, Text: diagnosis.Percentage(&share.Value), Value: &share.Value}
		// A host that waits for a busy GPU loses nothing.
		isLoss := share.Share != run.Useful && (share.Share != run.Device || r.Devices == nil)
		f.lines = append(f.lines, figureLine{Factor: line, needsAttention: isLoss && !r.Healthy && share.Value >= diagnosis.Serious})
	}
}

func (f *figures) addFactors(r *diagnosis.Report) {
	for i, factor := range r.Factors() {
		if i == 0 {
			f.addHeading(diagnosis.EfficiencyTitle)
		}
		isLow := factor.Value != nil && *factor.Value < diagnosis.Attention
		f.lines = append(f.lines, figureLine{Factor: factor, needsAttention: isLow && (factor.OfDevices || !r.Healthy || r.Devices == nil)})
	}
}

func (f *figures) paintLine(pen ink.Pen, i int) {
	line := f.lines[i]
	textColor := pen.Theme.Text
	barColor := pen.Theme.Accent
	switch {
	case line.isHeading:
		pen.Fill(pen.Area, ink.Mix(pen.Theme.Page, pen.Theme.Text, 0.07))
	case line.needsAttention:
		textColor = pen.Theme.Warning
		barColor = pen.Theme.Warning
	}
	right := pen.Area.Max.X - pen.Px(12)
	pen.Text(pen.Px(8+12*line.Depth), pen.Middle(), textColor, line.Name)
	pen.TextBefore(right, pen.Middle(), textColor, line.Text)
	if line.Value != nil {
		area := strip(pen, right-pen.Px(112), right-pen.Px(48))
		pen.Fill(area, pen.Theme.Rule)
		kit.ShareBar(pen, area, *line.Value, barColor)
	}
}
