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
	"github.com/prvlens/prvlens/ui/internal/model"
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
		widget.ShowPopUpMenuAtPosition(w.menus.menu("", w.act.speed.items, nil), w.window.Canvas(), at)
	}, b.hint("Playback speed"))
	row := container.NewHBox(
		b.tool(w.act.open, theme.FolderOpenIcon(), ""), b.tool(w.act.addView, theme.ContentAddIcon(), "Add View"), b.tool(w.act.formula, nil, "Formula"),
		widget.NewSeparator(),
		b.tool(w.act.undo, theme.ContentUndoIcon(), ""), b.tool(w.act.redo, theme.ContentRedoIcon(), ""), b.tool(w.act.fitTime, theme.ZoomFitIcon(), ""),
		b.tool(w.act.find, theme.SearchIcon(), ""), b.tool(w.act.measure, nil, "Measure"),
		widget.NewSeparator(),
		b.tool(w.act.toStart, theme.MediaSkipPreviousIcon(), ""), b.tool(w.act.stepBack, theme.MediaFastRewindIcon(), ""),
		b.tool(w.act.play, theme.MediaPlayIcon(), ""),
		b.tool(w.act.stepForward, theme.MediaFastForwardIcon(), ""), b.tool(w.act.toEnd, theme.MediaSkipNextIcon(), ""), b.speed,
	)
	padded := container.New(layout.NewCustomPaddedLayout(2, 0, 4, 0), container.NewBorder(nil, nil, row, nil, b.times))
	b.Container = tight(nil, widget.NewSeparator(), padded)
	return b
}

func (b *toolbar) tool(a *action, icon fyne.Resource, text string) *kit.Tool {
	hint := strings.TrimSuffix(a.name, "…")
	if a.keys != "" {
		hint += "  ·  shortcut: " + a.keyNames()
	}
	b.tools[a] = kit.NewTool(icon, text, func() { b.bench.perform(a) }, b.hint(hint))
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
		if a == w.act.play {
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
	visible = fmt.Sprintf("%s  (%s)", t.SpanName(span), t.Clock().Duration(span.Duration()))
	if !model.IsEmpty(t.Region) {
		measured = "measured " + t.Clock().Duration(t.Region.Duration())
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
