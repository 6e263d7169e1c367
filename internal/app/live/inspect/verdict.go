package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/base/numberset"
)

// verdict says what the looks show, and no more: stacks alone cannot prove a deadlock,
// since a loop may be at the same place each time.
func verdict(r *Report) string {
	if r.Recorded != nil && r.Recorded.Deadlock != nil {
		return r.Recorded.Deadlock.Text
	}
	if len(r.Groups) == 0 {
		return "No stacks could be read, so this is only what the recording says."
	}
	if r.Looks < 2 {
		return "One look cannot tell stuck from slow."
	}
	var inMPI, outside, running, asleep, moving []int
	for _, g := range r.Groups {
		if g.Still == nil {
			continue
		}
		if g.Frames.InMPI() {
			inMPI = append(inMPI, g.Still...)
		} else {
			outside = append(outside, g.Still...)
		}
		running = append(running, g.Running...)
		asleep = append(asleep, g.Asleep...)
		moving = append(moving, g.moving()...)
	}
	everyRank := "Every rank"
	if len(r.Unread)+len(r.undecided()) > 0 {
		everyRank = "Every rank that was read"
	}
	switch {
	case len(inMPI)+len(outside)+len(moving) == 0:
		return "Too few of the looks could read the ranks to tell stuck from slow."
	case len(inMPI)+len(outside) == 0:
		return everyRank + " moved between the looks. The job runs, though looks cannot show that it gets anywhere."
	case len(moving)+len(outside) == 0:
		return fmt.Sprintf("%s was at one call of MPI at all %d looks. A deadlock looks like this, but so can a long or repeated call.", everyRank, r.Looks)
	}
	place, meaning := "at one place outside MPI", "That may be a hang, or only the slow line of a loop."
	switch len(outside) {
	case len(running):
		place = "running " + place
		meaning = "That may be the slow line of a loop, or a loop that never ends."
	case len(asleep):
		place = "asleep " + place
		meaning = "That may be a hang, or only a long wait for a lock, a file or a timer."
	}
	var places []string
	if len(outside) > 0 {
		places = append(places, briefly(outside)+" "+place)
	}
	if len(inMPI) > 0 {
		places = append(places, briefly(inMPI)+" at one call of MPI")
		meaning = "Those in MPI may be waiting for the others."
	}
	text := fmt.Sprintf("All %d looks found %s.", r.Looks, strings.Join(places, ", and "))
	if len(moving) > 0 {
		text += " " + capitalized(briefly(moving)) + " moved."
	}
	return text + " " + meaning
}

// moving returns the ranks of the group that were not at one place in all looks.
func (g Group) moving() []int {
	return slices.DeleteFunc(slices.Clone(g.Ranks), func(rank int) bool {
		_, isStill := slices.BinarySearch(g.Still, rank)
		return isStill
	})
}

// motion says in a few words what the looks show of the group. It is empty if they do not tell.
func (g Group) motion() string {
	still := "here at every look"
	switch len(g.Still) {
	case len(g.Running):
		still = "running " + still
	case len(g.Asleep):
		still = "asleep " + still
	}
	switch {
	case g.Still == nil:
		return ""
	case len(g.Still) == len(g.Ranks):
		return still
	case len(g.Still) == 0:
		return g.movement()
	}
	return briefly(g.Still) + " " + still + "; the rest " + g.movement()
}

// movement says what the ranks did that were not still.
func (g Group) movement() string {
	switch {
	case len(g.Still)+len(g.Repeating) == len(g.Ranks):
		return "repeated this call, as the callers' variables kept changing"
	case g.Within == nil:
		return "moved"
	case g.Frames[0].Function == *g.Within && g.Frames[0].Place() == "":
		return "stayed in " + *g.Within + ", but not at one place in all threads"
	}
	return "moved within " + *g.Within
}

// briefly names some ranks, or only counts them if they are scattered.
func briefly(ranks []int) string { return numberset.Brief("rank", ranks) }

func count(n int, noun string) string { return english.Plural(n, noun, "") }

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
