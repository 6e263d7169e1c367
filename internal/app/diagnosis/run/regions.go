package run

import (
	"fmt"
	"strings"
)

// A RegionID is the position of a region in its tree. Region 0 has what nothing names.
type RegionID int32

// A Region is a piece of the program that computes.
type Region struct {
	Kind  RegionKind
	Name  string
	Brief string // a shorter name, if there is one
	// Begin and End are the lines of the calls around it. A function has only its first line.
	Begin, End Line
}

// A RegionKind says what gives a region its name.
type RegionKind uint8

// The kinds of regions.
const (
	Unnamed RegionKind = iota
	BetweenCalls
	FunctionRegion
	ParallelRegion
	TaskRegion
)

var regionKinds = [...]string{
	Unnamed:        "program",
	BetweenCalls:   "between-calls",
	FunctionRegion: "function",
	ParallelRegion: "openmp",
	TaskRegion:     "task",
}

// Key returns the kind's name for scripts.
func (k RegionKind) Key() string { return regionKinds[k] }

// Title names a region with its line, for a table.
func (r Region) Title() string {
	if r.Kind == BetweenCalls || r.Begin.Number == 0 {
		return r.Name
	}
	return fmt.Sprintf("%s (%v)", r.Name, r.Begin)
}

// Where says where a thread computes, as the end of a sentence. It is empty if nothing names the region.
func (r Region) Where() string {
	switch r.Kind {
	case Unnamed:
		return ""
	case BetweenCalls:
		return r.Name
	case ParallelRegion:
		return "in the parallel region " + r.Title()
	case TaskRegion:
		return "in the task " + r.Title()
	}
	return "in " + r.Title()
}

// A stretch is a site at which a thread computes, with the landmarks before and
// after: calls to MPI, or parallel regions. A landmark is None at the ends of the thread.
type stretch struct {
	site, before, after Site
	// place is set if the site is to be replaced by the innermost function that both landmarks are in.
	place bool
}

// nameRegions names the computation between two landmarks after them, unless
// it is part of a smaller piece of code that has a name of its own.
func (r *reader) nameRegions() {
	steps := r.thread.Steps
	before := Site(None)
	first := 0
	for i := range steps {
		if !r.isLandmark(&steps[i]) {
			continue
		}
		r.nameStretch(steps[first:i], before, steps[i].Site)
		before = steps[i].Site
		first = i + 1
	}
	if before != None {
		r.nameStretch(steps[first:], before, None)
	}
}

func (r *reader) isLandmark(step *Step) bool {
	return step.Activity.IsMPI() || r.sites.kindAt(step.Site) == ParallelRegion
}

func (r *reader) nameStretch(steps []Step, before, after Site) {
	// A function that is neither entered nor left here is larger than the stretch.
	betweenCallsOfOneFunction := before != None && after != None && r.sites.kindAt(before) != ParallelRegion && r.sites.kindAt(after) != ParallelRegion
	for i := range steps {
		betweenCallsOfOneFunction = betweenCallsOfOneFunction && !steps[i].Enters && r.sites.kindAt(steps[i].Site) == r.sites.kindAt(steps[0].Site)
	}
	for i := range steps {
		step := &steps[i]
		kind := r.sites.kindAt(step.Site)
		if step.Activity != Computing || kind != Unnamed && (kind != FunctionRegion || !betweenCallsOfOneFunction) {
			continue
		}
		place := step.Site == 0 && !r.hasFunctions && before != None && after != None
		step.Site = r.sites.ofStretch(stretch{site: step.Site, before: before, after: after, place: place})
	}
}

func (s *sites) ofStretch(key stretch) Site {
	site, known := s.between[key]
	if known {
		return site
	}
	site = s.locked(func() Site {
		tree := s.builder.tree
		site := key.site
		if key.place {
			site = tree.sharedCaller(key.after, key.before)
		}
		return s.builder.inRegion(site, tree.regionBetween(key.before, key.after))
	})
	s.between[key] = site
	return site
}

// sharedCaller returns the innermost caller of one site that is also a caller of another, or else the root.
func (t *Tree) sharedCaller(site, other Site) Site {
	for _, caller := range t.innermost(t.Sites[site].Parent) {
		if name := t.Function(caller); name != Missing && t.isInside(t.Sites[other].Parent, name) {
			return caller
		}
	}
	return 0
}

func (t *Tree) regionBetween(before, after Site) Region {
	region := Region{Kind: BetweenCalls}
	switch {
	case before == None:
		region.Name = "before " + t.landmark(after, after)
		region.End = t.Sites[after].Line
	case after == None:
		region.Name = "after " + t.landmark(before, before)
		region.Begin = t.Sites[before].Line
	default:
		first := t.landmark(before, after)
		second := t.landmark(after, before)
		region.Name = fmt.Sprintf("between %s and %s", first, second)
		if first == second {
			region.Name = "between one " + strings.TrimPrefix(first, "the ") + " and the next"
		}
		region.Brief = t.briefLandmark(before, after) + " to " + t.briefLandmark(after, before)
		region.Begin = t.Sites[before].Line
		region.End = t.Sites[after].Line
	}
	return region
}

// landmark names a call. If another is made elsewhere, it adds the outermost
// function that only this one is in, which says more than a line deep in a library.
func (t *Tree) landmark(site, other Site) string {
	if region := t.Regions[t.Sites[site].Region]; region.Kind == ParallelRegion && region.Name == ShortName(t.Function(site)) {
		return "the parallel region " + region.Title()
	}
	outermost := t.ownCaller(site, other)
	if outermost == "" || t.Sites[site].Line.Number == 0 {
		return t.Place(site)
	}
	return fmt.Sprintf("%s (%v, in %s)", ShortName(t.Function(site)), t.Sites[site].Line, outermost)
}

// briefLandmark names a call by that outermost function alone, or else by its line.
func (t *Tree) briefLandmark(site, other Site) string {
	if outermost := t.ownCaller(site, other); outermost != "" {
		return outermost[strings.LastIndex(outermost, ":")+1:] // without its module or class
	}
	if line := t.Sites[site].Line; line.Number != 0 {
		return line.String()
	}
	return ShortName(t.Function(site))
}

// ownCaller returns the outermost function that one call is in and another is not, or "".
func (t *Tree) ownCaller(site, other Site) (outermost string) {
	for _, caller := range t.innermost(t.Sites[site].Parent) {
		name := t.Function(caller)
		if name == Missing || t.isInside(t.Sites[other].Parent, name) {
			break
		}
		outermost = name
	}
	return ShortName(outermost)
}
