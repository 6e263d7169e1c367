// Package scene walks trees of Fyne objects, which Fyne lets only its own drivers do.
package scene

import (
	"iter"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
)

// A Node is an object, placed on its canvas.
type Node struct {
	Object fyne.CanvasObject
	Pos    fyne.Position
	Clip   Box // the part of the canvas in which its ancestors let it show
}

// A Box is a rectangle of a canvas.
type Box struct{ Min, Max fyne.Position }

var everywhere = Box{fyne.NewPos(-1e8, -1e8), fyne.NewPos(1e8, 1e8)}

// Contains reports whether the object shows at p.
func (n Node) Contains(p fyne.Position) bool { return n.visible().Contains(p) }

// Contains reports whether p is in the box.
func (b Box) Contains(p fyne.Position) bool {
	return b.Min.X <= p.X && p.X < b.Max.X && b.Min.Y <= p.Y && p.Y < b.Max.Y
}

func (n Node) visible() Box {
	end := n.Pos.Add(n.Object.Size())
	return Box{
		Min: fyne.NewPos(max(n.Pos.X, n.Clip.Min.X), max(n.Pos.Y, n.Clip.Min.Y)),
		Max: fyne.NewPos(min(end.X, n.Clip.Max.X), min(end.Y, n.Clip.Max.Y)),
	}
}

// Visible yields the visible objects of the trees, from back to front.
func Visible(roots ...fyne.CanvasObject) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		walk(roots, fyne.Position{}, everywhere, yield)
	}
}

func walk(objects []fyne.CanvasObject, origin fyne.Position, clip Box, yield func(Node) bool) bool {
	for _, o := range objects {
		if o == nil || !o.Visible() {
			continue
		}
		n := Node{Object: o, Pos: origin.Add(o.Position()), Clip: clip}
		if !yield(n) {
			return false
		}
		children, clips := contents(o)
		inner := clip
		if clips {
			inner = n.visible()
		}
		if !walk(children, n.Pos, inner, yield) {
			return false
		}
	}
	return true
}

// Children returns the objects directly inside o, hidden ones too.
func Children(o fyne.CanvasObject) []fyne.CanvasObject {
	children, _ := contents(o)
	return children
}

// Layout arranges the children of o again.
func Layout(o fyne.CanvasObject) {
	switch o := o.(type) {
	case *fyne.Container:
		if o.Layout != nil {
			o.Layout.Layout(o.Objects, o.Size())
		}
	case fyne.Widget:
		test.WidgetRenderer(o).Layout(o.Size())
	}
}

// contents returns the children of an object, and whether it clips them to its bounds.
func contents(o fyne.CanvasObject) (children []fyne.CanvasObject, clips bool) {
	switch o := o.(type) {
	case *fyne.Container:
		return o.Objects, false
	case fyne.Widget:
		r := test.WidgetRenderer(o) // This is the only public way to a widget's live renderer.
		if r == nil {
			return nil, false
		}
		_, scrolls := o.(fyne.Scrollable)
		_, clips = r.(interface{ IsClip() })
		return r.Objects(), scrolls || clips
	}
	return nil, false
}
