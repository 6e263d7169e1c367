package pending

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// maxMessages bounds the list of them.
const maxMessages = 200

// A Result is what the records say of the ranks that have stayed in one call.
type Result struct {
	Waits []Wait `json:"waiting"` // the rarest first
	// Messages has the first of those that no receive has been posted for, and Pending counts all.
	Messages []Message `json:"messages"`
	Pending  int       `json:"messages_pending"`
	Deadlock *Deadlock `json:"deadlock"`
	// Moved has the ranks that have made calls between the two readings.
	Moved []int `json:"moved"`
}

// A Wait is some ranks that wait at one place, for the same.
type Wait struct {
	Ranks []int `json:"ranks"`
	// For is empty if the records do not say.
	For    []int       `json:"for"`
	Frames stack.Stack `json:"frames"`
	Text   string      `json:"text"`
}

// A Message stands for those with one sender, receiver, tag and communicator.
type Message struct {
	From  int   `json:"from"`
	To    int   `json:"to"`
	Tag   int64 `json:"tag"`
	Count int   `json:"count"`
	// Bytes and Frames are of the last.
	Bytes  int64       `json:"bytes"`
	Frames stack.Stack `json:"frames"`
	Text   string      `json:"text"`
}

// Looks tells what the stacks of the ranks show. The records alone may be out of date, as on another node's cache.
type Looks interface {
	// Confirms reports whether a rank may have stayed in an MPI call.
	Confirms(rank int, call string) bool
	// Threads counts those of a rank that are in the program's code.
	Threads(rank int) (count int, isKnown bool)
}

// Judge reads what has been written since the job was opened, and judges the ranks that have not moved.
func (j *Job) Judge(ctx context.Context, looks Looks) (*Result, error) {
	if err := j.catchUp(ctx); err != nil {
		return nil, err
	}
	m := j.match()
	var waits []wait
	var receivers []int
	moved := []int{}
	for number, r := range j.ranks {
		if r == nil {
			continue
		}
		if r.hasMoved {
			moved = append(moved, number)
			continue
		}
		own := m.waitsOf(r, looks)
		waits = append(waits, own...)
		if len(own) > 0 || r.hasFinalized {
			receivers = append(receivers, number)
		}
	}
	result := &Result{Waits: j.groupWaits(waits), Messages: []Message{}, Deadlock: j.findDeadlock(waits), Moved: moved}
	for _, receiver := range receivers {
		for _, c := range m.incoming[receiver] {
			if j.isInDoubt(c) {
				continue
			}
			result.Pending += m.left(c)
			if m.left(c) > 0 && len(result.Messages) < maxMessages {
				result.Messages = append(result.Messages, m.describeMessages(c))
			}
		}
	}
	return result, nil
}

func (j *Job) groupWaits(waits []wait) []Wait {
	groups := []Wait{}
	positions := map[string]int{}
	for _, w := range waits {
		frames := j.names.stackOf(w.site)
		key := frames.Key() + w.reason
		if _, isKnown := positions[key]; !isKnown {
			positions[key] = len(groups)
			text := " in " + w.site.name() + at(frames) + w.reason
			groups = append(groups, Wait{For: append([]int{}, w.awaited...), Frames: frames, Text: text})
		}
		g := &groups[positions[key]]
		g.Ranks = slices.Compact(append(g.Ranks, w.rank))
	}
	for i, g := range groups {
		verb := " wait"
		if isTest(g.Frames[0].Function) {
			verb = " poll"
		}
		if len(g.Ranks) == 1 {
			verb += "s"
		}
		groups[i].Text = stack.Who(g.Ranks) + verb + g.Text
	}
	slices.SortStableFunc(groups, func(a, b Wait) int { return cmp.Compare(len(a.Ranks), len(b.Ranks)) })
	return groups
}

func (m *matching) describeMessages(c channel) Message {
	a := m.accounts[c]
	message := Message{From: c.from, To: c.to, Tag: c.tag, Count: m.left(c), Bytes: a.bytes, Frames: m.names.stackOf(a.site)}
	text := fmt.Sprintf("rank %d to rank %d: tag %d, ", c.from, c.to, c.tag)
	if c.communicator.Number != 0 { // The world is made first.
		text += "not on MPI_COMM_WORLD, "
	}
	if message.Count > 1 {
		text += fmt.Sprintf("%d messages, the last of ", message.Count)
	}
	message.Text = text + humanize.Comma(a.bytes) + " bytes, from " + a.site.name() + at(message.Frames)
	return message
}

// at returns " at solve.c:24", or nothing if no line is known.
func at(frames stack.Stack) string {
	if place := frames.Site().Place(); place != "" {
		return " at " + place
	}
	return ""
}
