package diagnosis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// A framework spreads its time over thousands of operators deep in a call tree, so the
// innermost function says little. The deepest one that holds most of the time says more.

// A hotPath is that function.
type hotPath struct {
	path run.Path
	site run.Site // the one with the most time inside it
	// where names it as the end of a sentence, with its largest parts. It is empty if nothing names the code.
	where    string
	isSpread bool // over the functions that it calls
}

func hotPathOf[V int64 | float64](a *Analysis, bySite map[run.Site]V) hotPath {
	inclusive := map[run.Path]float64{}
	for _, site := range slices.Sorted(maps.Keys(bySite)) {
		for path := a.PathOf(site); path != 0; path = a.Paths[path].Parent {
			inclusive[path] += float64(bySite[site])
		}
	}
	all := float64(total(bySite))
	inclusive[0] = all
	var hot hotPath
	for path, time := range inclusive {
		if time > all/2 && path > hot.path { // Such paths lie inside one another, and the deepest has the largest number.
			hot.path = path
		}
	}
	hot.site = heaviestSiteIn(a, bySite, hot.path)
	hot.where = a.atSite("in", hot.site)
	if region := a.Regions[a.Sites[hot.site].Region]; region.Kind == run.BetweenCalls && hot.path == 0 {
		hot.where = region.Where()
	}
	callees := a.calleesOf(hot.path, inclusive)
	hot.isSpread = total(callees) >= inclusive[hot.path]-all/2 && len(callees) > 0
	switch {
	case !hot.isSpread && hot.path != 0 && len(callees) > 0:
		hot.where += " itself"
	case hot.isSpread && hot.path != 0:
		hot.where = "in many places of " + run.ShortName(a.Paths[hot.path].Function) + a.largestParts(callees, inclusive)
	case hot.isSpread:
		hot.where = "in many places" + a.largestParts(callees, inclusive)
	}
	return hot
}

// calleesOf returns the times of the paths directly inside one.
func (a *Analysis) calleesOf(caller run.Path, inclusive map[run.Path]float64) map[run.Path]float64 {
	callees := map[run.Path]float64{}
	for path, time := range inclusive {
		if path != 0 && a.Paths[path].Parent == caller {
			callees[path] = time
		}
	}
	return callees
}

func (a *Analysis) comparePaths(p, q run.Path) int {
	return a.paths().numbers[p] - a.paths().numbers[q]
}

// largestParts names the largest of some paths, with their shares of all time, as the end of a sentence. It is empty if all are small.
func (a *Analysis) largestParts(times, inclusive map[run.Path]float64) string {
	const maxParts, leastPart = 2, 0.1
	var named []run.Path
	for _, path := range descending(times, a.comparePaths) {
		if len(named) == maxParts || times[path] < leastPart*inclusive[0] {
			break
		}
		outer := a.Paths[a.Paths[path].Parent].Function
		// A step or a module says less than the part of it that has most of its time.
		for callees := a.calleesOf(path, inclusive); len(callees) > 0; callees = a.calleesOf(path, inclusive) {
			callee := largest(callees, a.comparePaths)
			if callees[callee] < max(leastPart*inclusive[0], inclusive[path]/2) {
				break
			}
			path = callee
		}
		// "In many places of forward, such as forward" would say nothing.
		if run.ShortName(a.Paths[path].Function) != run.ShortName(outer) {
			named = append(named, path)
		}
	}
	slices.SortStableFunc(named, func(p, q run.Path) int { return cmp.Compare(inclusive[q], inclusive[p]) })
	var parts []string
	for _, path := range named {
		parts = append(parts, fmt.Sprintf("%s (%s)", run.ShortName(a.Paths[path].Function), roughly(inclusive[path]/inclusive[0])))
	}
	if len(parts) == 0 {
		return ""
	}
	return ", such as " + strings.Join(parts, " and ")
}

func heaviestSiteIn[V int64 | float64](a *Analysis, bySite map[run.Site]V, path run.Path) run.Site {
	inside := maps.Clone(bySite)
	order := a.paths()
	maps.DeleteFunc(inside, func(site run.Site, _ V) bool {
		number := order.numbers[a.PathOf(site)]
		return number < order.numbers[path] || number >= order.ends[path]
	})
	if len(inside) == 0 {
		return 0
	}
	site := largest(inside, func(s, t run.Site) int { return cmp.Compare(a.siteName(s), a.siteName(t)) })
	for a.PathOf(site) != path {
		site = a.Sites[site].Parent
	}
	return site
}

// siteName orders sites in the same way in every read of a trace.
func (a *Analysis) siteName(site run.Site) string {
	return a.PathName(a.PathOf(site)) + a.Regions[a.Sites[site].Region].Name + a.Sites[site].Line.String()
}
