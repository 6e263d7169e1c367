package workbench

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// The toolbar has the commonest actions, and tells the range in sight.
type toolbar struct {
	*fyne.Container
	bench *Workbench
	tools map[*action]*kit.Tool
	speed *kit.Tool

	times             *kit.Surface
	visible, measured string
}

func newToolbar(w *Workbench) *toolbar {
	b := &toolbar{bench: w, tools: map[*action]*kit.Tool{}}
	b.times = kit.NewSurface(b.paintTimes)
	b.speed = kit.NewTool(nil, "", func() {
		at := w.app.Driver().AbsolutePositionForObject(b.speed).AddXY(0, b.speed.Size().Height)
		widget.ShowPopUpMenuAtPosition(w.menus.menu("", w.menus.find("Speed").items, nil), w.window.Canvas(), at)
	}, b.hint("Playback speed"))
	row := container.NewHBox(
		b.tool("Open…", theme.FolderOpenIcon(), ""), b.tool("Add View…", theme.ContentAddIcon(), "Add View"), b.tool("Formula…", nil, "Formula"),
		widget.NewSeparator(),
		b.tool("Undo", theme.ContentUndoIcon(), ""), b.tool("Redo", theme.ContentRedoIcon(), ""), b.tool("Fit Time", theme.ZoomFitIcon(), ""),
		b.tool("Find…", theme.SearchIcon(), ""), b.tool("Measure", nil, "Measure"),
		widget.NewSeparator(),
		b.tool("To Start", theme.MediaSkipPreviousIcon(), ""), b.tool("Step Back", theme.MediaFastRewindIcon(), ""),
		b.tool("Play", theme.MediaPlayIcon(), ""),
		b.tool("Step Forward", theme.MediaFastForwardIcon(), ""), b.tool("To End", theme.MediaSkipNextIcon(), ""), b.speed,
	)
	padded := container.New(layout.NewCustomPaddedLayout(2, 0, 4, 0), container.NewBorder(nil, nil, row, nil, b.times))
	b.Container = tight(nil, widget.NewSeparator(), padded)
	return b
}

func (b *toolbar) tool(name string, icon fyne.Resource, text string) *kit.Tool {
	a := b.bench.menus.find(name)
	hint := strings.TrimSuffix(name, "…")
	if a.keys != "" {
		hint += "  ·  shortcut: " + a.keyNames()
	}
	b.tools[a] = kit.NewTool(icon, text, func() { b.bench.perform(name) }, b.hint(hint))
	return b.tools[a]
}

func (b *toolbar) hint(text string) func(bool) {
	return func(on bool) {
		if on {
			b.bench.status.setHint(text)
		} else {
			b.bench.status.setHint("")
		}
	}
}

func (b *toolbar) sync() {
	w := b.bench
	for a, tool := range b.tools {
		icon := tool.Icon
		if a.name == "Play" {
			icon = theme.MediaPlayIcon()
			if a.isOn() {
				icon = theme.MediaPauseIcon()
			}
		}
		kit.SetEnabled(tool, a.isPossible())
		tool.SetLook(icon, a.isOn())
	}
	if text := speedName(w.player.speed); b.speed.Text != text {
		b.speed.SetText(text)
	}
	visible, measured := b.describeTimes()
	if visible != b.visible || measured != b.measured {
		b.visible = visible
		b.measured = measured
		b.times.Refresh()
	}
}

// describeTimes returns the texts for the range in sight and for the measured interval. Either may be empty.
func (b *toolbar) describeTimes() (visible, measured string) {
	v := b.bench.timeline()
	if v == nil {
		return "", ""
	}
	t := b.bench.trace()
	span := t.Range(v)
	name := t.Clock().Span(span.From, span.To)
	if span == t.Whole() {
		name = "whole trace"
	}
	visible = fmt.Sprintf("%s  (%s)", name, t.Clock().Duration(span.Length()))
	if !t.Region.Empty() {
		measured = "measured " + t.Clock().Duration(t.Region.Length())
	}
	return visible, measured
}

func (b *toolbar) paintTimes(pen ink.Pen) {
	right := pen.Area.Max.X - pen.Px(10)
	if b.measured != "" {
		right = pen.TextBefore(right, pen.Middle(), pen.Theme.Warning, pen.Fit(b.measured, right)) - pen.Px(16)
	}
	pen.TextBefore(right, pen.Middle(), pen.Theme.Faint, pen.FitStart(b.visible, right-pen.Px(8)))
}
