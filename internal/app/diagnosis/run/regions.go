package run

import (
	"fmt"
	"strings"

	"github.com/prvlens/prvlens/internal/base/store/paged"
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
	OperatorRegion
	KernelRegion
)

var regionKinds = [...]string{
	Unnamed:        "program",
	BetweenCalls:   "between-calls",
	FunctionRegion: "function",
	ParallelRegion: "openmp",
	TaskRegion:     "task",
	OperatorRegion: "operator",
	KernelRegion:   "kernel",
}

// Key returns the kind's name for scripts.
func (k RegionKind) Key() string { return regionKinds[k] }

// Title names a region with its line, for a table.
func (r Region) Title() string {
	if r.Kind == KernelRegion && !strings.HasPrefix(r.Name, "(") {
		return r.Name + " (kernel)"
	}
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
	t := r.thread
	named := newStepBuilder(r.run.Scratch)
	ahead, behind := t.Steps.From(0), t.Steps.From(0)
	for before := Site(None); behind.Peek() != nil; {
		after, isInOneFunction := r.scanStretch(&ahead)
		// A function that is neither entered nor left here is larger than the stretch.
		isInOneFunction = isInOneFunction && r.isCall(before) && r.isCall(after)
		for behind.Position() < ahead.Position() {
			step := *behind.Peek()
			behind.Drop()
			if step.Activity == Computing && (before != None || after != None) && !t.isSummedAt(step.Time) {
				step.Site = r.siteBetween(step.Site, before, after, isInOneFunction)
			}
			t.activities |= 1 << step.Activity
			named.addAsIs(step)
		}
		before = after
	}
	t.setSteps(&named)
}

// scanStretch moves past the next landmark, and returns its site or None. It
// reports whether the steps before it enter nothing, and are all of one kind of region.
func (r *reader) scanStretch(steps *paged.Cursor[Step]) (landmark Site, isInOneFunction bool) {
	isInOneFunction = true
	firstKind := r.sites.kindAt(steps.Peek().Site)
	for step := steps.Peek(); step != nil; step = steps.Peek() {
		steps.Drop()
		kind := r.sites.kindAt(step.Site)
		if r.isLandmark(step) || kind == ParallelRegion {
			landmark, _ = r.sites.baseOf(step.Site)
			return landmark, isInOneFunction
		}
		isInOneFunction = isInOneFunction && !step.Enters && kind == firstKind
	}
	return None, isInOneFunction
}

// isLandmark also takes a call to a GPU for one, where no function would name the code around it.
func (r *reader) isLandmark(step *Step) bool {
	return step.Activity.IsMPI() || step.Activity == UsingDevice && !r.hasFunctions && step.Site != 0
}

func (r *reader) isCall(landmark Site) bool {
	return landmark != None && r.sites.kindAt(landmark) != ParallelRegion
}

// siteBetween returns the site for some computation between two landmarks.
func (r *reader) siteBetween(site, before, after Site, isInOneFunction bool) Site {
	kind := r.sites.kindAt(site)
	if kind != Unnamed && (kind != FunctionRegion || !isInOneFunction) {
		return site
	}
	place := site == 0 && !r.hasFunctions && before != None && after != None
	return r.sites.ofStretch(stretch{site: site, before: before, after: after, place: place})
}

func (s *sites) ofStretch(key stretch) Site {
	site, known := s.between[key]
	if known {
		return site
	}
	if s.builder.isFull() {
		return key.site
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
