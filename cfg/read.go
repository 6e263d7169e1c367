package cfg

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/semantic"
)

// ErrNotCfg is wrapped by the error for a file that is no Paraver configuration at all.
var ErrNotCfg = errors.New("not a Paraver configuration")

// Load reads a .cfg file. An error gives the file, the line and the reason.
func Load(path string) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // The file was only read.
	return Parse(path, f)
}

// Parse is like [Load], but reads from r. The path serves only in messages.
func Parse(path string, r io.Reader) (*File, error) {
	lines, err := readLines(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	p := &reader{file: &File{Path: path}, lines: lines}
	for p.next < len(lines) {
		p.next++
		err := p.readLine(lines[p.next-1])
		if isFatal(err) {
			return nil, p.file.errorAt(p.next, err)
		}
		if err != nil {
			p.warn(err.Error())
		}
	}
	if err := p.finish(); err != nil {
		return nil, err
	}
	return p.file, nil
}

// errorAt adds the file and a line to an error. A view made in code has line 0.
func (f *File) errorAt(line int, err error) error {
	switch {
	case f.Path == "":
		return err
	case line == 0:
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return fmt.Errorf("%s:%d: %w", f.Path, line, err)
}

// A reader acts on the lines of a file in order, each on the latest view of its kind.
type reader struct {
	file  *File
	lines []string
	next  int // the position of the next line, which is also the number of the current one

	timelines []*timelineCodec
	histogram *histogramCodec
	view      *View // the latest of either kind

	warnedOfSpelling bool
}

const (
	signature      = "#ParaverCFG"
	basicMode      = "CFG4D_ENABLED"
	histogramStart = "< NEW ANALYZER2D >"
	maxWarnings    = 20
)

var (
	timelineKeyNamed  = byName(timelineKeys)
	histogramKeyNamed = byName(histogramKeys)
)

func byName[V any](keys []key[V]) map[string]key[V] {
	index := map[string]key[V]{}
	for _, k := range keys {
		index[fold(k.name)] = k
	}
	return index
}

// fold returns the form under which a key is looked up.
func fold(key string) string { return strings.ToLower(strings.TrimSuffix(key, ":")) }

// cutKey splits a line into its key and its value, however they are spaced.
func cutKey(line string) (key, value string) {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line, " :")
	if end < 0 {
		return line, ""
	}
	key = line[:end]
	value = strings.TrimSpace(line[end:])
	if line[end] == ':' || strings.Contains(key, ".") {
		if rest, ok := strings.CutPrefix(value, ":"); ok {
			return key + ":", strings.TrimSpace(rest)
		}
	}
	return key, value
}

func (p *reader) warn(text string) {
	if len(p.file.Warnings) < maxWarnings {
		p.file.Warnings = append(p.file.Warnings, p.file.errorAt(p.next, errors.New(text)).Error())
	}
}

func (p *reader) readLine(line string) error {
	name, value := cutKey(line)
	switch folded := fold(name); {
	case sameName(line, histogramStart):
		p.startHistogram()
	case name == "" || name[0] == '#' || name[0] == '<':
	case slices.Contains(headerKeys, folded):
	case slices.Contains(descriptionStarts, folded):
		p.readDescription()
	case strings.EqualFold(name, basicMode):
		p.file.Basic = true
	default:
		return p.readKey(line, name, value)
	}
	return nil
}

func (p *reader) readKey(line, name, value string) error {
	timelineKey, ofTimeline := timelineKeyNamed[fold(name)]
	histogramKey, ofHistogram := histogramKeyNamed[fold(name)]
	var f field
	var proper string
	switch {
	case ofHistogram && p.histogram != nil && (!ofTimeline || p.view == &p.histogram.View):
		proper = histogramKey.name
		f = histogramKey.field(p.histogram)
	case ofTimeline:
		t, err := p.timelineFor(timelineKey.name)
		if err != nil {
			return err
		}
		proper = timelineKey.name
		f = timelineKey.field(t)
	case ofHistogram:
		return fmt.Errorf("%s comes before the line %s", name, histogramStart)
	default:
		other := &p.file.Other
		if p.view != nil {
			other = &p.view.Other
		}
		*other = append(*other, strings.TrimRight(line, " "))
		return nil
	}
	if !p.warnedOfSpelling && !strings.HasPrefix(line+" ", proper+" ") {
		p.warnedOfSpelling = true
		p.warn(fmt.Sprintf("this is read as %s, but Paraver skips a key that is indented or spelt otherwise", proper))
	}
	err := f.read(value)
	if isFatal(err) {
		return fmt.Errorf("%s: %w", strings.TrimSuffix(proper, ":"), err)
	}
	if err != nil {
		return warning(strings.TrimSuffix(proper, ":") + ": " + err.Error())
	}
	return nil
}

// timelineFor returns the timeline that a key acts on, starting one if the key does.
func (p *reader) timelineFor(key string) (*timelineCodec, error) {
	var t *timelineCodec
	if n := len(p.timelines); n > 0 {
		t = p.timelines[n-1]
	}
	untyped := t != nil && !t.hasType
	switch {
	case key == "window_name" && !untyped, key == "window_type" && !untyped:
		t = &timelineCodec{Timeline: NewTimeline("", semantic.Window{Top: padTops(nil)}), earlier: p.file.Timelines}
		t.line = p.next
		p.view = &t.View
		p.timelines = append(p.timelines, t)
		p.file.Timelines = append(p.file.Timelines, t.Timeline)
	case key != "window_type" && (t == nil || untyped):
		return nil, fmt.Errorf("%s comes before the timeline's window_type", key)
	}
	return t, nil
}

func (p *reader) startHistogram() {
	h := NewHistogram("", nil)
	h.line = p.next
	h.Statistic = ""
	p.histogram = &histogramCodec{Histogram: h, earlier: p.file.Timelines}
	p.view = &h.View
	p.file.Histograms = append(p.file.Histograms, h)
}

// finish completes the views, and reports what they lack.
func (p *reader) finish() error {
	for _, t := range p.timelines {
		t.Window.Top = trimTops(t.Window.Top)
		if t.customOn && len(t.custom) > 0 {
			t.Style.Custom = t.custom
		} else if len(t.custom) > 0 {
			t.SpareColors = t.custom
		}
		if !t.hasType {
			return p.file.viewError(&t.View, errors.New("it has no window_type"))
		}
	}
	return p.file.check()
}
