package workbench

import "fyne.io/fyne/v2"

// stack lays timelines out from the top, and shares the spare height by weight.
type stack struct {
	weights []float32
	lead    int // the position of the first timeline in sight
}

// rulerHeight is the extra height of the first timeline in sight, which shows the ruler for those below it.
const rulerHeight = 22

func (s *stack) MinSize(objects []fyne.CanvasObject) fyne.Size {
	size := fyne.NewSize(0, rulerHeight)
	for _, o := range objects {
		size.Width = max(size.Width, o.MinSize().Width)
		size.Height += o.MinSize().Height
	}
	return size
}

func (s *stack) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var total float32
	for _, weight := range s.weights {
		total += weight
	}
	spare := max(0, size.Height-s.MinSize(objects).Height)
	var y float32
	for i, o := range objects {
		share := int(spare * s.weights[i] / total) // whole units keep the edges sharp
		height := o.MinSize().Height + float32(share)
		if i == min(s.lead, len(objects)-1) {
			height += rulerHeight
		}
		o.Move(fyne.NewPos(0, y))
		o.Resize(fyne.NewSize(size.Width, height))
		y += height
	}
}
