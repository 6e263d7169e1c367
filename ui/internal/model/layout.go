package model

// A WindowLayout is the size of the main window and the places of its splitters.
// The zero value is not known yet. A splitter's place is a share from 0 to 1.
type WindowLayout struct {
	Width   float32 `json:"width"`
	Height  float32 `json:"height"`
	Sidebar float64 `json:"sidebar"` // the sidebar's share of the width
	Browser float64 `json:"browser"` // the browser's share of the sidebar

	HidesSidebar bool `json:"noSidebar,omitempty"`
}

// A TraceLayout is the places of the splitters between the panes of one trace.
type TraceLayout struct {
	Timelines float64 `json:"timelines"` // the timelines' share of the height
	Tabs      float64 `json:"tabs"`      // the tabs' share of the width, beside the table aside

	IsFolded bool `json:"folded,omitempty"` // only the names of the tabs show
}

// defaultTraceLayout is the layout of a trace that no session describes.
var defaultTraceLayout = TraceLayout{Timelines: 0.56, Tabs: 0.64}

// deviceTimelinesShare replaces its share of the timelines for a run on GPUs, which has several rows for each rank.
const deviceTimelinesShare = 0.68

// isValid reports whether a layout from a file can be used.
func (l WindowLayout) isValid() bool {
	const maxSide = 16384
	sized := 0 < min(l.Width, l.Height) && max(l.Width, l.Height) <= maxSide
	return sized && isShare(l.Sidebar) && isShare(l.Browser)
}

func (l TraceLayout) isValid() bool {
	return l != TraceLayout{} && isShare(l.Timelines) && isShare(l.Tabs)
}

func isShare(x float64) bool { return 0 <= x && x <= 1 }

// maxTimelineHeight bounds the height that a drag or a session gives a timeline.
const maxTimelineHeight = 4000

// SetHeights gives some timelines, by ID, a height of their own, or with 0 their share.
func (t *Trace) SetHeights(heights map[int]float32) {
	t.change("resize", func() {
		for id, height := range heights {
			t.View(id).Height = min(height, maxTimelineHeight)
		}
	})
}

// FoldTabs leaves of the tabs only their names, or brings them back.
func (t *Trace) FoldTabs(fold bool) {
	t.Layout.IsFolded = fold
	t.Maximised = NothingMaximised
	t.model.OnChange()
}

// HasEmptyTab reports whether the tab in front has nothing to show, and so needs no room.
func (t *Trace) HasEmptyTab() bool {
	return t.Panel == "" && t.Tab == WhatWhereTab && t.Aside == 0 && t.Pick.View == 0
}

// Maximised says which part has all the room.
type Maximised int

// The parts that can have it.
const (
	NothingMaximised Maximised = iota
	TimelineMaximised
	TabsMaximised
)

// ToggleMaximised gives all the room to what the user works on, or shares it again.
func (t *Trace) ToggleMaximised() {
	switch v := t.View(t.Selected); {
	case t.Maximised != NothingMaximised:
		t.Maximised = NothingMaximised
	case t.IsPanelActive() || v == nil || v.IsTable():
		t.Maximised = TabsMaximised
	default:
		t.Maximised = TimelineMaximised
	}
	t.model.OnChange()
}

// revealTabs makes room for a tab that the user has asked for.
func (t *Trace) revealTabs() {
	t.Layout.IsFolded = false
	if t.Maximised == TimelineMaximised {
		t.Maximised = NothingMaximised
	}
}
