package run

import (
	"iter"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// sample lets a stack stand for the part of its step that is nearer to it than to another.
func (r *reader) sample(edge *trace.Edge) {
	if r.doing.Activity != Computing || r.steps.list.Len() == 0 {
		return
	}
	last := *r.steps.list.Last()
	site := r.sites.ofSample(r.top().site, edge.Arguments)
	sampled := Step{Time: last.Time, Site: site, Activity: last.Activity}
	if r.sampled {
		sampled.Time = r.lastSample + (edge.Time-r.lastSample)/2
	}
	r.sampled = true
	r.hasSamples = true
	r.lastSample = edge.Time
	if sampled.Site != last.Site {
		r.steps.add(sampled)
	}
}

// ofSample returns the site of a sample that is taken while the thread is known to be at base.
func (s *sites) ofSample(base Site, arguments []trace.Event) Site {
	site := s.ofStack(base, "", arguments, producer.SampleLevel)
	if site != base {
		s.bases[site] = base
	}
	return site
}

// baseOf returns the site that a sample has refined, and any other site as it is.
func (s *sites) baseOf(site Site) (base Site, isSampled bool) {
	if len(s.bases) == 0 {
		return site, false
	}
	base, isSampled = s.bases[site]
	if !isSampled {
		return site, false
	}
	return base, true
}

// spreadSamples gives a burst without a sample the latest one from the same stretch of code. Most
// bursts are shorter than the time between samples, and would otherwise be in no function or line.
func (r *reader) spreadSamples() {
	if !r.hasSamples {
		return
	}
	latest := map[stretch]Site{}
	for step, key := range r.stepsInStretches() {
		if _, isSampled := r.sites.baseOf(step.Site); isSampled && latest[key] == 0 {
			latest[key] = step.Site // The first also serves the bursts before it.
		}
	}
	spread := newStepBuilder(r.draft)
	for step, key := range r.stepsInStretches() {
		_, isSampled := r.sites.baseOf(step.Site)
		spread.add(step)
		switch {
		case step.Activity != Computing || r.thread.isSummedAt(step.Time):
		case isSampled:
			latest[key] = step.Site
		case latest[key] != 0:
			spread.add(Step{Time: step.Time, Site: latest[key], Activity: Computing})
		}
	}
	r.thread.setSteps(&spread)
}

// stepsInStretches yields each step with the code that it is in. A region or a task is the same code between any landmarks.
func (r *reader) stepsInStretches() iter.Seq2[Step, stretch] {
	return func(yield func(Step, stretch) bool) {
		ahead, behind := r.thread.Steps.From(0), r.thread.Steps.From(0)
		for before := Site(None); behind.Peek() != nil; {
			after, _ := r.scanStretch(&ahead)
			for behind.Position() < ahead.Position() {
				step := *behind.Peek()
				behind.Drop()
				base, _ := r.sites.baseOf(step.Site)
				key := stretch{site: base, before: before, after: after}
				if kind := r.sites.kindAt(base); kind == ParallelRegion || kind == TaskRegion {
					key = stretch{site: base}
				}
				if !yield(step, key) {
					return
				}
			}
			before = after
		}
	}
}

// SampledCode returns the function and the line of a sample. In a library without source lines, the line is
// the one that has called it. A short way in, as in the maths library, so is the function.
func (t *Tree) SampledCode(site Site) (function string, _ Line) {
	const shortWay, longestWay = 2, 6 // frames
	function = t.Function(site)
	for frames := 0; site != 0 && frames < longestWay; frames++ {
		node := t.Sites[site]
		if node.Line.Number != 0 && frames < shortWay {
			function = t.Function(node.Parent)
		}
		if node.Line.Number != 0 {
			return function, node.Line
		}
		site = node.Parent
	}
	return function, Line{}
}
