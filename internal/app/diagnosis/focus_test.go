package diagnosis

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/trace"
)

// A program writes the calls of two ranks that stay in step.
type program struct {
	*script
	now int64
}

func newProgram() *program {
	p := &program{script: newScript(2, 1<<40)}
	p.calls("Init", 0, 0)
	return p
}

// calls has both ranks compute for some time, and then make a collective call from a line.
// Without a line, the trace has no caller for it.
func (p *program) calls(name string, computing int64, line int) {
	p.now += computing
	arguments := []string{"50100004:1"}
	if line != 0 {
		arguments = append(arguments, fmt.Sprintf("70000001:%d", 100+line))
	}
	for rank := range p.ranks {
		p.call(rank, name, p.now, p.now+1, arguments...)
	}
	p.now++
}

func (p *program) finish(t *testing.T, computing int64) *Analysis {
	p.calls("Finalize", computing, 0)
	p.end = p.now + 1
	return p.analyze(t)
}

func wantFocus(t *testing.T, a *Analysis, iterations int, want trace.Span) {
	t.Helper()
	if a.Focus.Iterations() != iterations || a.Focus.Span != want {
		t.Errorf("got %s, from %d to %d; want %d iterations in %v", a.Focus.Reason, a.Focus.From, a.Focus.To, iterations, want)
	}
}

func TestFocusLeavesOutSetUpThatRepeatsToo(t *testing.T) {
	p := newProgram()
	for range 20 {
		p.calls("Bcast", 20, 1)
	}
	p.calls("Barrier", 5000, 2)
	from := p.now
	for range 12 {
		p.calls("Allreduce", 600, 3)
		p.calls("Allreduce", 300, 4)
	}
	to := p.now
	p.calls("Reduce", 2000, 5)
	wantFocus(t, p.finish(t, 10), 12, trace.Span{From: from, To: to})
}

func TestFocusWithoutCallers(t *testing.T) {
	p := newProgram()
	p.calls("Reduce", 3000, 0)
	from := p.now
	for range 8 {
		for _, name := range []string{"Allreduce", "Barrier", "Allreduce", "Allreduce", "Barrier"} {
			p.calls(name, 200, 0)
		}
	}
	wantFocus(t, p.finish(t, 10), 8, trace.Span{From: from, To: p.now - 11})
}

func TestFocusTakesTheOuterOfTwoLoops(t *testing.T) {
	p := newProgram()
	from := p.now
	for step := range 7 {
		p.calls("Barrier", 900, 1)
		p.calls("Bcast", 100, 2)
		for range 20 + step%3 { // as a solver that converges
			p.calls("Allreduce", 50, 3)
		}
	}
	a := p.finish(t, 5)
	if a.Focus.Iterations() != 7 || a.Focus.From != from || a.End-a.Focus.To > 200 {
		t.Errorf("got %s, from %d to %d of %d", a.Focus.Reason, a.Focus.From, a.Focus.To, a.End)
	}
}

func TestIterationThatDiffersIsNamed(t *testing.T) {
	p := newProgram()
	for step := 1; step <= 20; step++ {
		p.calls("Allreduce", 1000, 1)
		if step == 13 {
			p.call(0, "Barrier", p.now+1, p.now+501, "50100004:1")
			p.call(1, "Barrier", p.now+500, p.now+501, "50100004:1")
			p.now += 501
		}
	}
	a := p.finish(t, 5)
	o := must(a.Report(t.Context(), a.Focus.Span)).Outlier
	if o == nil || len(o.Iterations) != 1 || !slices.Equal(o.Ranks, []int{1}) || !strings.Contains(o.Text, "rank 1 spends longer computing") {
		t.Errorf("got %+v of %s", o, a.Focus.Reason)
	}
}

func TestFocusWithoutALoop(t *testing.T) {
	p := newProgram()
	from := p.now
	p.calls("Bcast", 100, 1)
	p.calls("Reduce", 900, 2)
	wantFocus(t, p.finish(t, 50), 0, trace.Span{From: from, To: p.now - 1})
}

func TestFocusIsWhereTracingWasOn(t *testing.T) {
	s := newScript(2, 1000)
	s.state(0, 0, 600, 14)
	s.state(1, 0, 500, 14)
	s.everyone("Barrier", 801, 800, 800)
	wantFocus(t, s.analyze(t), 0, trace.Span{From: 600, To: 1000})
}
