package study

import (
	"fmt"
	"maps"
	"slices"
)

// An Odd run lies far from its repeats.
type Odd struct {
	Path string `json:"path"`
	// Rank or Node is the one that computed longer, if only one did, and Function is where.
	Rank     *int   `json:"rank"`
	Node     string `json:"node,omitempty"`
	Function string `json:"function,omitempty"`
	Text     string `json:"text"`
}

func oddRuns(runs []*Run) (odd []Odd) {
	for _, i := range outliers(lengths(runs)) {
		r := runs[i]
		others := without(runs, i)
		usual := median(lengths(others))
		o := Odd{Path: r.Path, Text: fmt.Sprintf("%s takes %s, where its repeats take %s.", r.Name, seconds(r.Seconds), seconds(usual))}
		if r.Seconds > usual {
			o.explain(r, others, r.Seconds-usual)
		}
		odd = append(odd, o)
	}
	return odd
}

// excessWork returns by how much each thread of a run works longer in each function than it does in the others.
func excessWork(r *Run, others []*Run) map[string][]float64 {
	excess := map[string][]float64{}
	for function, times := range r.work {
		for thread, time := range times {
			usual := median(collect(others, func(other *Run) float64 { return other.workIn(function, thread) }))
			excess[function] = append(excess[function], time-usual)
		}
	}
	return excess
}

func (r *Run) workIn(function string, thread int) float64 {
	if thread >= len(r.work[function]) {
		return 0
	}
	return r.work[function][thread]
}

// explain looks for the threads that worked longer than they do in the other runs.
func (o *Odd) explain(r *Run, others []*Run, lost float64) {
	excess := excessWork(r, others)
	totals := byThread(excess, len(r.threads))
	longest := slices.Max(totals)
	if longest < lost/2 {
		o.Text += " No rank computes much longer, so the time went into communication or waiting."
		return
	}
	worst := slices.Index(totals, longest)
	for _, function := range slices.Sorted(maps.Keys(excess)) {
		if o.Function == "" || excess[function][worst] > excess[o.Function][worst] {
			o.Function = function
		}
	}
	slowRanks := map[int]bool{}
	slowNodes := map[string]bool{}
	for thread, time := range totals {
		if time <= longest/2 {
			continue
		}
		rank := r.threads[thread].Rank
		slowRanks[rank] = true
		if rank < len(r.RankNode) {
			slowNodes[r.RankNode[rank]] = true
		}
	}
	worstRank := r.threads[worst].Rank
	var who string
	switch {
	case len(slowRanks) == 1:
		o.Rank = &worstRank
		who = fmt.Sprintf("Its rank %d computes", worstRank)
	case len(slowNodes) == 1 && len(ranksPerNode(r.RankNode)) > 1:
		o.Node = r.RankNode[worstRank]
		who = fmt.Sprintf("Its ranks on the node %s compute up to", o.Node)
	default:
		who = fmt.Sprintf("%d of its %d ranks compute up to", len(slowRanks), r.Ranks)
	}
	o.Text += fmt.Sprintf(" %s %s longer, most of it in %s.", who, seconds(longest), o.Function)
}
