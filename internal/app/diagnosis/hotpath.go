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
	where string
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
	own := inclusive[hot.path]
	maps.DeleteFunc(inclusive, func(path run.Path, _ float64) bool { return path == 0 || a.Paths[path].Parent != hot.path })
	own -= total(inclusive)
	switch parts := a.largestParts(inclusive, all); {
	case own > all/2 && hot.path != 0 && len(inclusive) > 0:
		hot.where += " itself"
	case own > all/2 || parts == "":
	case hot.where == "":
		hot.where = "in many places, such as " + parts
	default:
		hot.where += ", in many places such as " + parts
	}
	return hot
}

// largestParts names the largest of some paths, with their shares of all time. It is empty if all are small.
func (a *Analysis) largestParts(times map[run.Path]float64, all float64) string {
	const maxParts, leastPart = 2, 0.1
	var parts []string
	for _, path := range descending(times, func(p, q run.Path) int { return cmp.Compare(a.PathName(p), a.PathName(q)) }) {
		if share := times[path] / all; len(parts) < maxParts && share >= leastPart {
			parts = append(parts, fmt.Sprintf("%s (%s)", run.ShortName(a.Paths[path].Function), roughly(share)))
		}
	}
	return strings.Join(parts, " and ")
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
