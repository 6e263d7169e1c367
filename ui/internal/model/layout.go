package model

// A WindowLayout is the size of the main window and the places of its splitters.
// The zero value is not known yet. A splitter's place is a share from 0 to 1.
type WindowLayout struct {
	Width   float32 `json:"width"`
	Height  float32 `json:"height"`
	Sidebar float64 `json:"sidebar"` // the sidebar's share of the width
	Browser float64 `json:"browser"` // the browser's share of the sidebar
}

// A TraceLayout is the places of the splitters between the panes of one trace.
type TraceLayout struct {
	Timelines float64 `json:"timelines"` // the timelines' share of the height
	Tabs      float64 `json:"tabs"`      // the tabs' share of the width, beside the table aside
}

// defaultTraceLayout is the layout of a trace that no session describes.
var defaultTraceLayout = TraceLayout{Timelines: 0.56, Tabs: 0.64}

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
