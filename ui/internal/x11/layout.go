package x11

import (
	"fyne.io/fyne/v2"
	shapes "fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"

	"github.com/prvlens/prvlens/ui/internal/x11/scene"
)

// maxPasses bounds the rounds of layout in a frame. More than one is needed
// when a width decides a height, as with wrapped text.
const maxPasses = 4

// A node is what a canvas remembers of a visible object.
type node struct {
	min      fyne.Size
	children int  // how many children are visible
	pass     uint // the last pass of layout that met the object
}

// layout does what Fyne leaves to its drivers: it lays out again the parent of
// any object whose minimum size has changed. It also records which objects this canvas shows.
func (c *canvas) layout() {
	for range maxPasses {
		c.pass++
		settled := true
		for _, root := range c.roots() {
			if root.Visible() {
				c.measure(root, &settled)
			}
		}
		if settled {
			break
		}
	}
	c.recordOwners()
}

// recordOwners claims the objects that the last pass met, and forgets the others.
func (c *canvas) recordOwners() {
	c.driver.mu.Lock()
	defer c.driver.mu.Unlock()
	for o, n := range c.nodes {
		if n.pass != c.pass {
			delete(c.nodes, o)
			c.driver.disown(o, c)
		} else {
			c.driver.owners[o] = c
		}
	}
}

// measure lays out a tree from its leaves up, and reports whether its minimum size changed.
// It clears settled if it moved anything.
func (c *canvas) measure(o fyne.CanvasObject, settled *bool) bool {
	n := c.nodes[o]
	if n == nil {
		n = &node{}
		c.nodes[o] = n
		c.rescale(o)
	}
	children := 0
	changed := false
	for _, child := range scene.Children(o) {
		if child != nil && child.Visible() {
			children++
			if c.measure(child, settled) {
				changed = true
			}
		}
	}
	if changed || children != n.children {
		scene.Layout(o)
		*settled = false
	}
	oldMin := n.min
	*n = node{min: o.MinSize(), children: children, pass: c.pass}
	return n.min != oldMin
}

// rescale draws again an icon that was made before any window could tell it the scale.
func (c *canvas) rescale(o fyne.CanvasObject) {
	img, ok := o.(*shapes.Image)
	if !ok || img.Image == nil {
		return
	}
	if hasSource := img.Resource != nil || img.File != ""; !hasSource {
		return
	}
	x, y := c.PixelCoordinateForPosition(fyne.NewPos(img.Size().Components()))
	if size := img.Image.Bounds().Size(); size.X != x && size.Y != y {
		img.Refresh()
	}
}

func (c *canvas) layOutRoot() {
	scene.Layout(c.root)
	c.SetDirty()
}

// restyle applies a new theme, to hidden objects too.
func (c *canvas) restyle() {
	var refresh func(objects []fyne.CanvasObject)
	refresh = func(objects []fyne.CanvasObject) {
		for _, o := range objects {
			if o != nil {
				refresh(scene.Children(o))
				// A container's Refresh would only refresh its children again.
				if !is[*fyne.Container](o) {
					o.Refresh()
				}
				scene.Layout(o)
			}
		}
	}
	refresh(c.roots())
	c.SetDirty()
}

// rootLayout puts the menu bar above the padded content.
type rootLayout struct{ *canvas }

func (l rootLayout) margins() (bar, padding float32) {
	if l.bar.Visible() {
		bar = l.bar.MinSize().Height
	}
	if l.padded {
		padding = theme.Padding()
	}
	return bar, padding
}

func (l rootLayout) MinSize([]fyne.CanvasObject) (size fyne.Size) {
	if l.content != nil {
		size = l.content.MinSize()
	}
	bar, padding := l.margins()
	return size.AddWidthHeight(2*padding, bar+2*padding)
}

func (l rootLayout) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	bar, padding := l.margins()
	l.bar.Resize(fyne.NewSize(size.Width, bar))
	if l.content != nil {
		l.content.Move(fyne.NewPos(padding, bar+padding))
		l.content.Resize(size.SubtractWidthHeight(2*padding, bar+2*padding).Max(fyne.Size{}))
	}
}
