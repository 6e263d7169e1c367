package cubex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
)

// maxCells bounds the values of a profile that are not zero.
const maxCells = 1 << 24

// A builder makes the metric tree and the cells.
type builder struct {
	*File
	values
	// columns has the location of each value of a row.
	columns []column
	// leftOut has the keys of the metrics that are left out, by the reason.
	leftOut map[string][]string
}

func (b *builder) build(ctx context.Context, roots []*metric) error {
	b.leftOut = map[string][]string{}
	roots = b.usable(roots)
	for _, reason := range slices.Sorted(maps.Keys(b.leftOut)) {
		b.Notes = append(b.Notes, fmt.Sprintf("Left out, as %s: %s.", reason, strings.Join(b.leftOut[reason], ", ")))
	}
	if len(roots) == 0 {
		return errors.New(strings.Join(append([]string{"the profile has no metric that can be shown."}, b.Notes...), " "))
	}
	if i := slices.IndexFunc(roots, func(m *metric) bool { return m.Key == "time" }); i > 0 {
		roots = slices.Concat(roots[i:i+1], roots[:i], roots[i+1:])
	}
	if canSplit(roots) {
		others, waitStates := takeWaits(roots[1:])
		if err := b.addTime(ctx, roots[0], waitStates); err != nil {
			return err
		}
		roots = others
	}
	if err := b.addAll(ctx, roots, noParent, nil); err != nil {
		return err
	}
	b.Profile.Cells = byLocation(b.Profile.Cells, len(b.Profile.Trees[profile.System]))
	return nil
}

// usable returns the metrics that a profile can hold. The children of any other take its place.
func (b *builder) usable(metrics []*metric) []*metric {
	var kept []*metric
	for _, m := range metrics {
		m.Children = b.usable(m.Children)
		reason := m.whyUnusable()
		switch {
		case m.isHidden():
			kept = append(kept, m.Children...)
		case reason != "":
			kept = append(kept, m.Children...)
			b.leftOut[reason] = append(b.leftOut[reason], m.Key)
		default:
			kept = append(kept, m)
		}
	}
	return kept
}

func (m *metric) isHidden() bool    { return m.Shown == "GHOST" }
func (m *metric) isInclusive() bool { return m.Type == "INCLUSIVE" }

// whyUnusable returns the reason why a profile cannot hold a metric, or "".
func (m *metric) whyUnusable() string {
	_, known := dataTypeOf(m.DataType)
	switch {
	case strings.Contains(m.Type, "DERIVED"):
		return "the file has a formula for them and no values"
	case m.DataType == "MINDOUBLE" || m.DataType == "MAXDOUBLE":
		return "minima and maxima do not add up"
	case !known:
		return "their values are not single numbers"
	}
	return ""
}

var units = map[string]profile.Unit{"sec": profile.Seconds, "s": profile.Seconds, "seconds": profile.Seconds, "bytes": profile.Bytes}

func (b *builder) addNode(m *metric, parent int) int {
	p := b.Profile
	p.Trees[profile.Metrics] = append(p.Trees[profile.Metrics], profile.Node{Name: cmp.Or(m.Name, m.Key), Parent: parent})
	p.About = append(p.About, profile.Metric{
		Key:  cmp.Or(m.Key, m.Name),
		Unit: cmp.Or(units[m.Unit], profile.Count),
		Help: strings.TrimSpace(m.Help),
	})
	return len(p.About) - 1
}

// addAll adds metrics, and subtracts their values from their parent's values, if the parent has any.
func (b *builder) addAll(ctx context.Context, metrics []*metric, parent int, whole matrix) error {
	for _, m := range metrics {
		own, err := b.load(ctx, m)
		if err != nil {
			return err
		}
		if whole != nil {
			if err := b.subtract(whole, own); err != nil {
				return err
			}
		}
		node := b.addNode(m, parent)
		if err := b.addAll(ctx, m.Children, node, own); err != nil {
			return err
		}
		if err := b.addCells(own, func(int, column) int { return node }); err != nil {
			return err
		}
	}
	return nil
}

// addTime adds a time, split by the kind of each call, with the wait states below their kinds.
func (b *builder) addTime(ctx context.Context, time *metric, waits [numKinds][]*metric) error {
	own, err := b.load(ctx, time)
	if err != nil {
		return err
	}
	root := b.addNode(time, noParent)
	var nodes [numKinds]int
	for k, part := range parts {
		if kind(k) != computation && len(waits[k]) == 0 && !slices.Contains(b.calls.kinds, kind(k)) {
			continue
		}
		part.Unit = time.Unit
		nodes[k] = b.addNode(&part, root)
		if err := b.addAll(ctx, waits[k], nodes[k], own); err != nil {
			return err
		}
	}
	return b.addCells(own, func(call int, at column) int {
		k := b.calls.kinds[call]
		if k == deviceCalls && !at.isHostThread { // On the device itself, the region is a kernel.
			k = computation
		}
		return nodes[k]
	})
}

// addCells turns a matrix into cells, after which it no longer counts as held.
func (b *builder) addCells(m matrix, metricOf func(call int, at column) int) error {
	cells := &b.Profile.Cells
	for _, call := range m.calls() {
		for i, value := range m[call] {
			if value != 0 {
				at := [...]int32{
					profile.Metrics: int32(metricOf(call, b.columns[i])),
					profile.Calls:   int32(call),
					profile.System:  int32(b.columns[i].node),
				}
				*cells = append(*cells, profile.Cell{At: at, Value: value})
			}
		}
		if len(*cells) > maxCells {
			return fmt.Errorf("the profile has more than %d values; cube_cut can prune it", maxCells)
		}
		b.held -= b.locations
	}
	return nil
}

// byLocation brings each location's cells together. Negative ones come first,
// so that no running sum exceeds the final one. It is a counting sort.
func byLocation(cells []profile.Cell, locations int) []profile.Cell {
	bucket := func(c profile.Cell) int32 {
		if c.Value < 0 {
			return 2 * c.At[profile.System]
		}
		return 2*c.At[profile.System] + 1
	}
	next := make([]int, 2*locations+1)
	for _, c := range cells {
		next[bucket(c)+1]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	sorted := make([]profile.Cell, len(cells))
	for _, c := range cells {
		sorted[next[bucket(c)]] = c
		next[bucket(c)]++
	}
	return sorted
}
