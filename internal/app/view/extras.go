package view

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/trace"
)

// extrasKey starts the one line of a view that holds the settings for which
// Paraver has no key. Paraver skips it.
const extrasKey = "prvlens "

// extras is the JSON of that line. Users keep cfgs, so its keys never change.
type extras struct {
	Formula    string            `json:"formula,omitempty"`
	Hidden     bool              `json:"hidden,omitempty"`
	Stacked    bool              `json:"stacked,omitempty"`
	Spread     bool              `json:"spread,omitempty"`
	Unfolded   bool              `json:"unfolded,omitempty"`
	Distinct   bool              `json:"distinctColors,omitempty"`
	Trail      uint32            `json:"trail,omitempty"`
	Names      map[string]string `json:"valueNames,omitempty"`
	RowNames   map[int]string    `json:"rowNames,omitempty"`
	RowOrder   []int             `json:"rowOrder,omitempty"`
	Statistics bool              `json:"statistics,omitempty"`
	Measures   []string          `json:"measures,omitempty"`
	LogBins    bool              `json:"logBins,omitempty"`
	PerValue   bool              `json:"binPerValue,omitempty"`
	Bars       bool              `json:"bars,omitempty"`
	OrderBy    string            `json:"orderBy,omitempty"`
	Ascending  bool              `json:"ascending,omitempty"`
	Totals     bool              `json:"totals,omitempty"`
	Brief      bool              `json:"brief,omitempty"`
	NoLaunches bool              `json:"noLaunches,omitempty"`
	RowSet     RowSet            `json:"rowSet,omitempty"`
	// WholeSet says that the view shows all of that set, whichever rows those are in another trace.
	WholeSet bool `json:"wholeSet,omitempty"`
}

// oddSpaces escapes what the reader of cfgs would tidy away.
var oddSpaces = strings.NewReplacer("\u00a0", `\u00a0`, "\ufeff", `\ufeff`)

func (v *View) writeExtras(info *trace.Info) []string {
	t := &v.Table
	x := extras{
		Formula: v.Formula, Stacked: v.Stacked, Spread: v.Spread, Trail: v.Trail, Names: map[string]string{}, RowNames: v.RowNames,
		Hidden: v.Hidden && v.Kind != Timeline, Statistics: v.Kind == Statistics, Measures: t.Measures, LogBins: t.LogBins,
		Unfolded: v.Unfolded, Distinct: v.Style.Distinct, PerValue: t.PerValue, Bars: t.Look.Bars, OrderBy: t.Look.OrderBy, Ascending: t.Look.Ascending,
		Totals: v.Kind == Totals, Brief: v.Style.Brief, NoLaunches: hidesLaunches(&v.Window), RowSet: v.RowSet, WholeSet: v.RowSet != EveryRow && v.ShowsAllRows(info),
	}
	for value, name := range v.Names {
		x.Names[strconv.FormatFloat(value, 'g', -1, 64)] = name
	}
	if !slices.IsSorted(v.Rows) {
		x.RowOrder = v.Rows
	}
	text, _ := json.Marshal(x) // These types always encode.
	if string(text) == "{}" {
		return nil
	}
	return []string{extrasKey + oddSpaces.Replace(string(text))}
}

// readExtras applies a line to a view, and reports whether it was ours.
func (v *View) readExtras(line string, info *trace.Info) bool {
	var x extras
	text, ours := strings.CutPrefix(strings.TrimSpace(line), extrasKey)
	if !ours || json.Unmarshal([]byte(text), &x) != nil {
		return false
	}
	t := &v.Table
	v.Formula = x.Formula
	v.Stacked = x.Stacked
	v.RowNames = x.RowNames
	v.Hidden = v.Hidden || x.Hidden
	v.Spread = x.Spread
	v.Unfolded = x.Unfolded
	v.Style.Distinct = x.Distinct
	v.Style.Brief = x.Brief
	v.Trail = x.Trail
	t.PerValue = x.PerValue
	t.Measures = x.Measures
	t.LogBins = x.LogBins
	t.Look.Bars = x.Bars
	t.Look.OrderBy = x.OrderBy
	t.Look.Ascending = x.Ascending
	if x.Statistics && v.Kind == Histogram {
		v.Kind = Statistics
	}
	if x.Totals && v.Kind == Histogram {
		v.Kind = Totals
	}
	if x.NoLaunches {
		v.Window = *withoutLaunches(v.Window)
	}
	v.RowSet = x.RowSet
	if x.WholeSet {
		v.SetRows(v.AllRows(info))
	}
	for number, name := range x.Names {
		if value, err := strconv.ParseFloat(number, 64); err == nil {
			if v.Names == nil {
				v.Names = map[float64]string{}
			}
			v.Names[value] = name
		}
	}
	var order []int
	listed := map[int]bool{}
	for _, row := range x.RowOrder {
		if 0 <= row && row < info.Count(v.Window.Level) && !listed[row] {
			order = append(order, row)
			listed[row] = true
		}
	}
	if len(order) > 0 {
		v.Rows = order
	}
	return true
}
