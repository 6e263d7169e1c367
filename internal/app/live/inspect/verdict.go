package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/live/stack"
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
	var stillInMPI, stillOutside, moving []int
	for _, g := range r.Groups {
		if g.Frames.InMPI() {
			stillInMPI = append(stillInMPI, g.Still...)
		} else {
			stillOutside = append(stillOutside, g.Still...)
		}
		moving = append(moving, g.moving()...)
	}
	everyRank := "Every rank"
	if len(r.Unread) > 0 {
		everyRank = "Every rank that was read"
	}
	switch {
	case len(stillInMPI)+len(stillOutside) == 0:
		return everyRank + " moved between the looks. The job runs, though looks cannot show that it gets anywhere."
	case len(moving)+len(stillOutside) == 0:
		return fmt.Sprintf("%s was at one call of MPI at all %d looks. A deadlock looks like this, but so does a long or often repeated call.", everyRank, r.Looks)
	case len(moving)+len(stillInMPI) == 0:
		return fmt.Sprintf("%s was at one place outside MPI at all %d looks. That may be a hang, or only the slow line of a loop.", everyRank, r.Looks)
	}
	var places []string
	if len(stillOutside) > 0 {
		places = append(places, briefly(stillOutside)+" at one place outside MPI")
	}
	if len(stillInMPI) > 0 {
		places = append(places, briefly(stillInMPI)+" at one call of MPI")
	}
	text := fmt.Sprintf("All %d looks found %s.", r.Looks, strings.Join(places, ", and "))
	if len(moving) > 0 {
		text += " " + capitalized(briefly(moving)) + " moved."
	}
	if len(stillInMPI) > 0 {
		return text + " Those in MPI may be waiting for the others."
	}
	return text + " That may be a hang, or only the slow line of a loop."
}

// moving returns the ranks of the group that were not at one place in all looks.
func (g Group) moving() []int {
	return slices.DeleteFunc(slices.Clone(g.Ranks), func(rank int) bool {
		_, isStill := slices.BinarySearch(g.Still, rank)
		return isStill
	})
}

// Motion says in a few words what the looks show of the group. It is empty after a single look.
func (g Group) Motion() string {
	moved := "moved"
	if g.Within != nil {
		moved = "moved within " + *g.Within
	}
	switch {
	case g.Still == nil:
		return ""
	case len(g.Still) == len(g.Ranks):
		return "here at every look"
	case g.Within != nil && len(g.Frames) > 0 && *g.Within == g.Frames[0].Function && g.Frames[0].Place() == "":
		moved = "stayed here, with other threads moving"
	}
	if len(g.Still) == 0 {
		return moved
	}
	return briefly(g.Still) + " here at every look; the rest " + moved
}

// briefly names some ranks, or only counts them if they are scattered.
func briefly(ranks []int) string {
	const maxLength = 40
	if who := stack.Who(ranks); len(who) <= maxLength {
		return who
	}
	return count(len(ranks), "rank")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
