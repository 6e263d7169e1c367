// Package cfg reads and writes Paraver's configuration files.
//
// A [File] is what a .cfg file says: timelines, and histograms over them. It is
// independent of any trace, since it gives times as fractions, may name events
// by their labels, and may select objects that a trace lacks. It can be edited,
// or made from nothing, and saved. [File.Resolve] applies it to one trace and
// gives plain values, ready to be drawn or tabulated.
//
// Reading is loose and writing is exact. Every syntax since version 3.1 is read,
// with any spacing and letter case, and a file that is saved loads in Paraver.
// Lines that mean nothing to this package are kept.
//
// Each key is one row of a table, in timelinekeys.go or histogramkeys.go, that
// serves both directions.
package cfg

import (
	"image/color"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// A File is the content of a .cfg file. Its main view is its last histogram, or
// if it has none its last timeline.
type File struct {
	Path        string // as it appears in messages
	Description string
	Timelines   []*Timeline
	Histograms  []*Histogram

	// Basic turns on CFG4D, in which a user sees only what each view exposes.
	Basic bool
	// Other holds the lines before the first view that this package does not act on.
	Other []string

	// Warnings tells which lines were ignored, or read otherwise than Paraver would.
	Warnings []string
}

// A View is what timelines and histograms have in common.
type View struct {
	Name                string
	X, Y, Width, Height int // in pixels

	// Group, unless 0, makes the view share the time range of the file's first
	// view with that number.
	Group int

	Exposed Exposed
	// Other holds the view's lines that this package does not act on.
	Other []string

	line int // where the view begins in its file
}

// Exposed lists what a view offers in CFG4D. It never changes results.
type Exposed struct {
	Properties []Alias // such as "Begin time"
	Parameters []Alias // of functions, as "slot|function|index"
	Statistics []Alias
	Links      []Link
}

// An Alias is the name under which something is shown.
type Alias struct{ Name, As string }

// A Link joins a property to those of other views that have the same group
// number, so that they are edited together.
type Link struct {
	Group    int
	Property string
}

// A Timeline is a window with the way to show it.
type Timeline struct {
	View

	// Window computes the values. To derive it from another timeline of the file,
	// point an operand at that one's Window. Any other operand is saved as a
	// timeline of its own.
	Window semantic.Window

	// TypeLabels and ValueLabels, unless empty, have a label for each number of
	// the filter's event types and values. A label that the trace knows wins over
	// its number, and in a type's label "*" stands for any text. Whoever changes
	// the numbers must clear the labels, or call [Timeline.LabelEvents].
	TypeLabels, ValueLabels []string

	Style timeline.Style
	// SpareColors holds custom colours that are switched off.
	SpareColors map[float64]color.RGBA
	// DotColors is the timeline that colours the dots of a punctual timeline, if any.
	DotColors *Timeline
	Open      bool // shown when the file is loaded

	Begin, End Time
	// Selections leave out objects. An object that no selection mentions is selected.
	Selections []Selection
	// Zoom, unless nil, holds the first and the last row in sight.
	Zoom *[2]int
}

// A Time is a fraction of a trace's duration, or if Absolute a time in its unit.
type Time struct {
	Value    float64
	Absolute bool
}

// A Selection chooses among the children of one object. It has no effect on a
// trace that lacks the object or has fewer children in it.
type Selection struct {
	Level trace.Level // of the children
	// Parent counts from 0: it is empty for applications and nodes, the
	// application for tasks, the application and its task for threads, and the
	// node for CPUs.
	Parent   []int
	Selected []bool
}

// A Histogram is a 2-D or 3-D table with the way to show it.
type Histogram struct {
	View

	// Control is required. A nil Data means the control window, and a nil Plane
	// a 2-D table.
	Control, Data, Plane *Timeline
	Statistic            string

	// Columns and Planes are the scales. Their Codes and FitRows follow from the
	// timelines, and are not read here.
	Columns, Planes analyzer.Scale

	// Rows, unless empty, replaces the control window's selection.
	Rows []int
	// AllRows replaces it by all objects, but only if the columns are fitted.
	AllRows bool
	// WindowRange limits the table to the control window's time range.
	WindowRange bool
	// ShortLabels cuts what stands in brackets from the labels of event values.
	ShortLabels bool

	Look Look
}

// A Look says how a table is shown.
type Look struct {
	analyzer.Layout

	// Style colours the cells. Its TimeMode reduces the columns that share a pixel.
	Style timeline.Style

	Colored       bool // colour the cells
	ColoredHeader bool // colour the header as the control window does its values
	PixelMap      bool // show the cells as pixels, not as numbers
	OnlyTotals    bool

	// Plane, if HasPlane is set, is a value that chooses the plane to show; see
	// [analyzer.Table.PlaneAt]. Otherwise the first is shown.
	Plane    float64
	HasPlane bool
}

// NewTimeline returns a timeline of a window with Paraver's default settings.
func NewTimeline(name string, w semantic.Window) *Timeline {
	return &Timeline{
		View:   View{Name: name, Width: 600, Height: 115},
		Window: w,
		Style:  timeline.Style{Max: 18, PixelSize: 1, Messages: true},
		Open:   true,
		End:    Time{Value: 1},
	}
}

// NewHistogram returns a histogram of the time that a timeline spends at each
// value, with Paraver's default settings.
func NewHistogram(name string, control *Timeline) *Histogram {
	fitted := analyzer.Scale{Max: 1, Delta: 1, Fit: true}
	return &Histogram{
		View:    View{Name: name, Width: 600, Height: 300},
		Control: control, Statistic: "Time", Columns: fitted, Planes: fitted, ShortLabels: true,
		Look: Look{
			Layout:  analyzer.Layout{SortBy: analyzer.Average},
			Style:   timeline.Style{Colors: timeline.FullGradient, Fit: true, PixelSize: 1},
			Colored: true, PixelMap: true,
		},
	}
}
