package cfg

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/semantic"
)

// Save writes the file to a path. A failure leaves what was there untouched.
func (f *File) Save(path string) error { return outfile.Write(path, f.Write) }

// Write writes the file in the syntax of Paraver 4, with every timeline that
// its views refer to. It writes nothing if the result would not load.
func (f *File) Write(out io.Writer) error {
	if err := f.check(); err != nil {
		return err
	}
	separated := *f
	separated.Histograms = nil
	for _, h := range f.Histograms {
		separated.Histograms = append(separated.Histograms, h.separated())
	}
	timelines, owners, err := separated.ordered()
	if err != nil {
		return err
	}

	var w writer
	w.line(signature, "ConfigFile.Version: 3.4", fmt.Sprint("ConfigFile.NumWindows: ", len(timelines)))
	w.writeDescription(f.Description)
	if f.Basic {
		w.line(basicMode)
	}
	w.line(f.Other...)
	for i, t := range timelines {
		rule := strings.Repeat("#", 80)
		w.line("", rule, "< NEW DISPLAYING WINDOW "+t.Name+" >", rule)
		writeKeys(&w, timelineKeys, forWriting(t, timelines[:i], owners))
		w.line(t.Other...)
	}
	for _, h := range separated.Histograms {
		w.line("", histogramStart)
		writeKeys(&w, histogramKeys, &histogramCodec{Histogram: h, earlier: timelines})
		w.line(h.Other...)
	}

	// Reading the text back finds an unknown function or a number that is none.
	if _, err := Parse("", bytes.NewReader(w.Bytes())); err != nil {
		return f.errorAt(0, err)
	}
	_, err = w.WriteTo(out)
	return err
}

type writer struct{ bytes.Buffer }

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

func (w *writer) line(lines ...string) {
	for _, line := range lines {
		w.WriteString(oneLine.Replace(line) + "\n")
	}
}

func writeKeys[V any](w *writer, keys []key[V], view V) {
	for _, k := range keys {
		for _, value := range k.field(view).write() {
			w.line(k.name + " " + value)
		}
	}
}

// forWriting returns a copy of a timeline in the form that the keys work on.
func forWriting(original *Timeline, earlier numbering, owners map[*semantic.Window]*Timeline) *timelineCodec {
	t := *original
	t.Window.Top = padTops(t.Window.Top)
	if t.Window.Derived != nil {
		d := *t.Window.Derived
		for _, o := range []*semantic.Operand{&d.A, &d.B} {
			if o.Window != nil {
				o.Window = &owners[o.Window].Window
			}
		}
		t.Window.Derived = &d
	}
	if len(t.Style.Custom) > 0 {
		return &timelineCodec{Timeline: &t, earlier: earlier, custom: t.Style.Custom, customOn: true}
	}
	return &timelineCodec{Timeline: &t, earlier: earlier, custom: t.SpareColors}
}

// separated returns a copy of a histogram that Paraver accepts. It refuses one
// in which a window is derived from another, so that other is replaced by a duplicate.
func (h *Histogram) separated() *Histogram {
	c := *h
	c.Data = cmp.Or(h.Data, h.Control)
	windows := []*Timeline{h.Control, h.Data, h.Plane}
	duplicates := map[*Timeline]*Timeline{}
	for _, p := range []**Timeline{&c.Control, &c.Data, &c.Plane} {
		t := *p
		usesIt := func(user *Timeline) bool {
			return user != nil && derivesFrom(&user.Window, &t.Window, map[*semantic.Window]bool{})
		}
		if t != nil && duplicates[t] == nil && slices.ContainsFunc(windows, usesIt) {
			duplicate := *t
			duplicate.Open = false
			duplicates[t] = &duplicate
		}
		*p = cmp.Or(duplicates[t], t)
	}
	return &c
}

// derivesFrom reports whether operand is an operand of w, at any depth.
func derivesFrom(w, operand *semantic.Window, seen map[*semantic.Window]bool) bool {
	if w == nil || w.Derived == nil || seen[w] {
		return false
	}
	seen[w] = true
	a, b := w.Derived.A.Window, w.Derived.B.Window
	return a == operand || b == operand || derivesFrom(a, operand, seen) || derivesFrom(b, operand, seen)
}
