package diagnosis

import (
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// verb returns the form of a regular verb for some threads.
func (a *Analysis) verb(threads []int, plain string) string {
	who := a.Who(threads...)
	if strings.HasPrefix(who, "rank ") || strings.HasPrefix(who, "thread ") {
		return plain + "s"
	}
	return plain
}

// amount writes the time of some threads.
func (a *Analysis) amount(time int64, threads []int) string {
	if len(threads) > 1 {
		return "a total of " + a.duration(time)
	}
	return a.duration(time)
}

func capitalize(sentence string) string {
	if sentence == "" {
		return ""
	}
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}

// spaced puts a space before a phrase that may be empty.
func spaced(phrase string) string {
	if phrase == "" {
		return ""
	}
	return " " + phrase
}

// atSite appends the name of a site to a phrase such as "waits in". If the trace does not name the site, it drops the "in".
func (a *Analysis) atSite(phrase string, site run.Site) string {
	if a.PathOf(site) == 0 && a.Sites[site].Line.Number == 0 {
		return strings.TrimSuffix(strings.TrimSuffix(phrase, "in"), " ")
	}
	return phrase + " " + a.Place(site)
}
