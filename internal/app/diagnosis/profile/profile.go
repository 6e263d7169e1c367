// Package profile holds a run's costs by metric, call path and location, and
// answers the questions of a browser like Cube's.
package profile

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/duration"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// An Axis is one of a profile's three trees.
type Axis int

// The axes, in the order in which each restricts the next.
const (
	Metrics Axis = iota
	Calls
	System
	numAxes
)

// A Profile is a plain value.
type Profile struct {
	Trees [numAxes]Tree
	About []Metric // for each node of the metric tree
	Cells []Cell
	// Lines has the time at each source line, in the order of files and lines.
	Lines []LineTime
}

// A Cell is a value that is exclusive on every axis.
type Cell struct {
	At    [numAxes]int32
	Value float64
}

// A LineTime is the seconds that all threads spend in a line and in what it calls.
type LineTime struct {
	producer.Line
	Time, Waiting float64
}

// A Tree lists each node after its parent.
type Tree []Node

// A Node is one of a tree. A root's parent is -1.
type Node struct {
	Name   string
	Parent int
}

// Inclusive adds to the value of each node those of all below it.
func (t Tree) Inclusive(exclusive []float64) []float64 {
	values := append([]float64(nil), exclusive...)
	for i := len(t) - 1; i >= 0; i-- {
		if parent := t[i].Parent; parent >= 0 {
			values[parent] += values[i]
		}
	}
	return values
}

func (t Tree) root(node int) int {
	for t[node].Parent >= 0 {
		node = t[node].Parent
	}
	return node
}

// Ancestors returns the nodes above one, from its parent up.
func (t Tree) Ancestors(node int) (nodes []int) {
	for t[node].Parent >= 0 {
		node = t[node].Parent
		nodes = append(nodes, node)
	}
	return nodes
}

// Path joins the names from the root to a node with slashes.
func (t Tree) Path(node int) string {
	if t[node].Parent < 0 {
		return t[node].Name
	}
	return t.Path(t[node].Parent) + "/" + t[node].Name
}

// A Metric describes a node of the metric tree.
type Metric struct {
	Key  string // for scripts
	Unit Unit
	Help string
}

// A Unit is what a metric counts.
type Unit string

// The units.
const (
	Seconds Unit = "seconds"
	Count   Unit = "count"
	Bytes   Unit = "bytes"
	Percent Unit = "percent"
)

// Format writes a value for people.
func (u Unit) Format(value float64) string {
	switch {
	case math.IsNaN(value):
		return "undefined"
	case u == Percent:
		return fmt.Sprintf("%.1f %%", value)
	case value == 0:
		return "0"
	case u == Seconds && value < 1e9:
		return duration.Format(int64(math.Round(value*1e9)), trace.Nanoseconds)
	case u == Bytes:
		return humanize.Bytes(uint64(value))
	}
	return humanize.Commaf(math.Round(value))
}

// Metric returns the node of the metric with a key or a name, in any letter case.
func (p *Profile) Metric(name string) (int, error) {
	name = strings.TrimSpace(name)
	var keys []string
	for i, m := range p.About {
		if strings.EqualFold(name, m.Key) || strings.EqualFold(name, p.Trees[Metrics][i].Name) {
			return i, nil
		}
		keys = append(keys, m.Key)
	}
	return 0, fmt.Errorf("there is no metric %q; there are %s", name, strings.Join(keys, ", "))
}
