package timeline

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/base/drawmode"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/trace"
)

// Marks is what is drawn over the colours of a view.
type Marks struct {
	Grid

	// Lines holds the lines to draw, which are a sample if all InView of them would hide the data.
	Lines  []Line
	InView int

	Flags [][]bool // by row position, then column; nil if rows are too thin for them

	Tints *Tints  // nil unless the view is tinted
	Trail []int32 // by column: the position of the row that holds it, or -1
}

// A Line joins the two ends of a message.
type Line struct {
	Sent, Received int64
	From, To       int32 // row positions
	Physical       bool

	// Sampling keeps the lowest ranks, so zooming in adds lines and takes none away.
	rank uint64
}

const (
	maxLines      = 4000
	maxLineShare  = 0.05 // the share of the plot that lines may cover
	minLines      = 40
	minFlagHeight = 5 // the least height of a row that has flags, in pixels
)

// Mark finds the messages, events, tints and trail that a view asks for, for a plot of
// the given size. A derived window has the records of its first operand.
func Mark(ctx context.Context, tr *trace.Trace, v *View, size image.Point) (*Marks, error) {
	m := &marker{Marks: Marks{Grid: newGrid(&tr.Info, v, size)}, trace: tr, level: v.Window.Level}
	if v.Style.Flags && m.Rows*minFlagHeight <= size.Y {
		for range m.Rows {
			m.Flags = append(m.Flags, make([]bool, m.Columns))
		}
	}
	var err error
	if v.IsTinted() {
		m.Tints, err = tint(ctx, tr, v, m.Grid)
		if err != nil {
			return nil, err
		}
	}
	if v.Trail != 0 {
		m.Trail, err = trail(ctx, tr, v, &m.Grid)
		if err != nil {
			return nil, err
		}
	}
	if !v.Style.Messages && m.Flags == nil || v.Style.Colors == FusedLines {
		return &m.Marks, nil
	}
	w := &v.Window
	for w.Derived != nil {
		w = w.Derived.A.Window
	}
	m.filter = w.Filter.Bind(tr, w.Level, w.TimeUnit())
	m.positions = slices.Repeat([]int32{-1}, tr.Count(m.level))
	for position := range m.Rows {
		row := v.Row(position)
		if row < 0 || row >= len(m.positions) {
			return nil, errNoRow
		}
		m.positions[row] = int32(position)
	}
	m.cutoff.Store(math.MaxUint64)

	shares, err := workers.Split(ctx, "marks", tr.Count(trace.Thread), func(ctx context.Context, threads workers.Share) (finds, error) {
		return m.search(ctx, &v.Style, threads)
	})
	if err != nil {
		return nil, err
	}
	for _, share := range shares {
		m.collect(share.lines, share.inView)
		for _, f := range share.flags {
			m.Flags[f.Y][f.X] = true
		}
	}
	m.thin(size)
	return &m.Marks, nil
}

// The finds of some threads are their lines and flags.
type finds struct {
	lines  []Line
	inView int
	flags  []image.Point // column and position
}

// search returns the finds of some threads, and leaves the marker without lines.
func (m *marker) search(ctx context.Context, style *Style, threads workers.Share) (finds, error) {
	passes := 1
	if style.Messages && m.Flags != nil {
		passes = 2
	}
	err := threads.Each(ctx, func(ctx context.Context, thread int) (err error) {
		if !m.level.IsResource() && m.position(thread, 0) < 0 {
			return nil
		}
		if style.Messages {
			err = m.lines(ctx, thread, m.span(ctx, passes))
		}
		if err == nil && m.Flags != nil {
			err = m.flags(ctx, thread, m.span(ctx, passes))
		}
		return err
	})
	m.keepLowest()
	found := finds{lines: m.Lines, inView: m.InView}
	m.Lines = nil
	m.InView = 0
	for position, row := range m.Flags {
		for column, isFlagged := range row {
			if isFlagged {
				found.flags = append(found.flags, image.Pt(column, position))
			}
		}
	}
	return found, err
}

// crowded reports whether the flags are too many to tell apart.
func (m *Marks) crowded() bool {
	count := 0
	for _, row := range m.Flags {
		for _, flagged := range row {
			if flagged {
				count++
			}
		}
	}
	const columnsPerFlag = 12
	return count > m.Rows*m.Columns/columnsPerFlag
}

// A marker gathers the marks of all threads.
type marker struct {
	trace     *trace.Trace
	level     trace.Level
	filter    *filter.Bound
	positions []int32       // by row; -1 if it is not shown
	cutoff    atomic.Uint64 // lines ranked above it have already lost their place

	mu sync.Mutex
	Marks
}

func (m *marker) position(thread int, cpu uint32) int32 {
	if row := m.trace.RowOf(m.level, thread, cpu); row >= 0 {
		return m.positions[row]
	}
	return -1
}

// lines gathers the lines of the messages that a thread sends.
func (m *marker) lines(ctx context.Context, thread int, span progress.Span) error {
	var lines []Line
	for messages, err := range m.trace.MessagesNear(ctx, thread, m.From, m.To) {
		if err != nil {
			return err
		}
		if len(messages) > 0 {
			span.Reach(messages[0].LogicalSend)
		}
		inView := 0
		cutoff := m.cutoff.Load()
		add := func(line Line, sent, received int64, physical bool) {
			if max(sent, received) < m.From || min(sent, received) > m.To {
				return
			}
			inView++
			if line.rank <= cutoff {
				line.Sent, line.Received = sent, received
				line.Physical = physical
				lines = append(lines, line)
			}
		}
		for i := range messages {
			msg := &messages[i]
			if !msg.Outgoing || !m.filter.Message(msg) {
				continue
			}
			line := Line{From: m.position(thread, msg.FromCPU), To: m.position(int(msg.To), msg.ToCPU)}
			if line.From < 0 || line.To < 0 {
				continue
			}
			line.rank = drawmode.Scramble(uint64(thread)<<32 | uint64(msg.Order))
			if m.filter.Logical() {
				add(line, msg.LogicalSend, msg.Arrival(), false)
			}
			if m.filter.Physical() {
				add(line, msg.PhysicalSend, msg.PhysicalRecv, true)
			}
		}
		m.collect(lines, inView)
		lines = lines[:0]
	}
	return nil
}

func (m *marker) collect(lines []Line, inView int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.Lines = append(m.Lines, lines...)
	m.InView += inView
	if len(m.Lines) > 2*maxLines {
		m.keepLowest()
		m.cutoff.Store(m.Lines[maxLines-1].rank)
	}
}

func (m *marker) keepLowest() {
	slices.SortStableFunc(m.Lines, func(a, b Line) int { return cmp.Compare(a.rank, b.rank) })
	m.Lines = m.Lines[:min(len(m.Lines), maxLines)]
}

// thin drops the lines that would cover more than their share of the plot.
func (m *marker) thin(size image.Point) {
	m.keepLowest()
	pixelsLeft := maxLineShare * float64(size.X*size.Y)
	for i, line := range m.Lines {
		across := math.Abs(m.column(line.Received)-m.column(line.Sent)) / float64(m.Columns)
		down := max(1, math.Abs(float64(line.To-line.From))) / float64(m.Rows)
		pixelsLeft -= max(min(across, 1)*float64(size.X), down*float64(size.Y), 1)
		if pixelsLeft < 0 && i >= minLines {
			m.Lines = m.Lines[:i]
			return
		}
	}
}

// flags marks the columns in which a thread has events.
func (m *marker) flags(ctx context.Context, thread int, span progress.Span) error {
	events := m.trace.Events(ctx, thread, m.From, m.filter.Selection())
	for batch := events.Next(); batch != nil && batch[0].Time <= m.To; batch = events.Next() {
		span.Reach(batch[0].Time)
		batch = m.filter.Keep(batch)
		m.mu.Lock()
		for i := range batch {
			e := &batch[i]
			if e.Time > m.To || i > 0 && e.Order == batch[i-1].Order {
				continue
			}
			if position := m.position(thread, e.CPU); position >= 0 {
				m.Flags[position][min(int(m.column(e.Time)), m.Columns-1)] = true
			}
		}
		m.mu.Unlock()
	}
	return events.Err()
}
