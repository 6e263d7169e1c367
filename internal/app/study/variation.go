package study

import (
	"fmt"
	"maps"
	"slices"
)

// An Odd run lies far from its repeats.
type Odd struct {
	Path string `json:"path"`
	// Rank or Node is what made it so, in Function, if any one did.
	Rank     *int   `json:"rank"`
	Node     string `json:"node,omitempty"`
	Function string `json:"function,omitempty"`
	Text     string `json:"text"`
}

func oddRuns(runs []*Run) (odd []Odd) {
	times := each(runs, func(r *Run) float64 { return r.Seconds })
	for _, i := range outliers(times) {
		r, others := runs[i], slices.Delete(slices.Clone(runs), i, i+1)
		usual := median(each(others, func(r *Run) float64 { return r.Seconds }))
		o := Odd{Path: r.Path, Text: fmt.Sprintf("%s takes %s, where its repeats take %s.", r.Name, seconds(r.Seconds), seconds(usual))}
		if r.Seconds > usual {
			o.explain(r, others, r.Seconds-usual)
		}
		odd = append(odd, o)
	}
	return odd
}

// explain looks for the threads that worked longer than they do in the other runs.
func (o *Odd) explain(r *Run, others []*Run, lost float64) {
	excess := map[string][]float64{}
	for function, times := range r.work {
		for thread, time := range times {
			excess[function] = append(excess[function], time-median(each(others, func(other *Run) float64 {
				if thread >= len(other.work[function]) {
					return 0
				}
				return other.work[function][thread]
			})))
		}
	}
	totals := byThread(excess, r.Threads)
	most := slices.Max(totals)
	if most < lost/2 {
		o.Text += " No rank computes much longer, so the time went into communication or waiting."
		return
	}
	worst := slices.Index(totals, most)
	for _, function := range slices.Sorted(maps.Keys(excess)) {
		if o.Function == "" || excess[function][worst] > excess[o.Function][worst] {
			o.Function = function
		}
	}
	ranks, nodes := map[int]bool{}, map[string]bool{}
	for thread, time := range totals {
		if rank := thread * r.Ranks / r.Threads; time > most/2 {
			if ranks[rank] = true; rank < len(r.RankNode) {
				nodes[r.RankNode[rank]] = true
			}
		}
	}
	who := fmt.Sprintf("%d of its %d ranks compute up to", len(ranks), r.Ranks)
	if rank := worst * r.Ranks / r.Threads; len(ranks) == 1 {
		o.Rank, who = &rank, fmt.Sprintf("Its rank %d computes", rank)
	} else if len(nodes) == 1 && len(ranksPerNode(r.RankNode)) > 1 {
		o.Node = r.RankNode[rank]
		who = fmt.Sprintf("Its ranks on the node %s compute up to", o.Node)
	}
	o.Text += fmt.Sprintf(" %s %s longer, most of it in %s.", who, seconds(most), o.Function)
}
