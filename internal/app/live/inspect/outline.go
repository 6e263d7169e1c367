package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// A Section is a part of a report, as the terminal and the window both show it.
type Section struct {
	Title   string
	Entries []Entry
}

// An Entry is a stack with its ranks, or else a sentence.
type Entry struct {
	Who, Text string // Who is empty for a sentence.
	// Frames has the stack, or that of the call which the sentence is about.
	Frames stack.Stack
}

// Summary says what was looked at.
func (r *Report) Summary() string {
	var hosts []string
	for _, p := range r.Processes {
		hosts = append(hosts, p.Host)
	}
	hosts = slices.Compact(slices.Sorted(slices.Values(hosts)))
	where := count(len(hosts), "node")
	if len(hosts) == 1 {
		where = hosts[0]
	}
	found := count(r.Size, "rank")
	if len(r.Processes) < r.Size {
		found = fmt.Sprint(len(r.Processes), " of ", found)
	}
	looks := count(r.Looks, "look")
	if r.Looks > 1 {
		looks += fmt.Sprintf(" in %.1f s", r.Seconds)
	}
	return fmt.Sprintf("%s: %s on %s, %s", programName(r.Program), found, where, looks)
}

// Sections returns those that have entries.
func (r *Report) Sections() []Section {
	var groups, threads, waits, messages, notes []Entry
	for _, g := range r.Groups {
		groups = append(groups, Entry{Who: stack.Who(g.Ranks), Text: joinKnown(r.placeOf(g.Ranks), g.motion()), Frames: g.Frames})
	}
	for _, g := range r.Threads {
		threads = append(threads, Entry{Who: stack.Who(g.Ranks), Text: count(g.Count, "thread"), Frames: g.Frames})
	}
	pending := 0
	if r.Recorded != nil {
		pending = r.Recorded.Pending
		for _, w := range r.Recorded.Waits {
			waits = append(waits, Entry{Text: w.Text, Frames: w.Frames})
		}
		for _, m := range r.Recorded.Messages {
			messages = append(messages, Entry{Text: m.Text, Frames: m.Frames})
		}
		if len(waits) == 0 {
			waits = []Entry{{Text: "The recording shows no rank that stayed in one MPI call."}}
		}
	}
	for _, u := range r.Unread {
		notes = append(notes, Entry{Text: fmt.Sprintf("No stack of %s: %s.", stack.Who(u.Ranks), u.Reason)})
	}
	for _, note := range r.Notes {
		notes = append(notes, Entry{Text: note})
	}
	return slices.DeleteFunc([]Section{
		{"Notes", notes}, {"Where each is", groups}, {"Other threads", threads},
		{"Who waits for whom", waits}, {fmt.Sprint("Messages that no receive is posted for: ", pending), messages},
	}, func(s Section) bool { return len(s.Entries) == 0 })
}

// placeOf tells where to find the process of a single rank, as one needs to attach a debugger.
func (r *Report) placeOf(ranks []int) string {
	i, found := slices.BinarySearchFunc(r.Processes, ranks[0], func(p Process, rank int) int { return p.Rank - rank })
	if len(ranks) > 1 || !found {
		return ""
	}
	return fmt.Sprintf("PID %d on %s", r.Processes[i].PID, r.Processes[i].Host)
}

func joinKnown(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// A Call is a frame, with how often it follows itself in a recursion.
type Call struct {
	stack.Frame
	Times int
}

// Name returns that of the function, with the depth of its recursion.
func (c Call) Name() string {
	if c.Times > 1 {
		return fmt.Sprintf("%s (%d times)", c.Function, c.Times)
	}
	return c.Function
}

// Heading returns the entry's sentence, or the line above its stack.
func (e Entry) Heading() string {
	if e.Who == "" || e.Text == "" {
		return e.Who + e.Text
	}
	return e.Who + ": " + e.Text
}

// Calls returns the frames to list below the heading, with those of a recursion as one. A sentence has none.
func (e Entry) Calls() (calls []Call) {
	if e.Who == "" {
		return nil
	}
	for i, f := range e.Frames {
		if i == 0 || f != e.Frames[i-1] {
			calls = append(calls, Call{Frame: f})
		}
		calls[len(calls)-1].Times++
	}
	return calls
}

// Text returns the report for a terminal, with at most limit entries in a section, or all if that is 0.
func (r *Report) Text(limit int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%s\n", r.Summary(), r.Verdict)
	for _, s := range r.Sections() {
		fmt.Fprintf(&text, "\n%s\n", s.Title)
		for i, e := range s.Entries {
			// The last group is the largest, and shows what the rare ones differ from.
			if left := len(s.Entries) - limit; limit > 0 && left > 0 && i >= limit-1 && i < len(s.Entries)-1 {
				if i == limit-1 {
					fmt.Fprintf(&text, "  ... and %d more, which --top 0 shows\n", left)
				}
				continue
			}
			e.write(&text)
		}
	}
	return text.String()
}

func (e Entry) write(text *strings.Builder) {
	const maxColumn = 48
	fmt.Fprintf(text, "  %s\n", e.Heading())
	calls := e.Calls()
	column := 0
	for _, c := range calls {
		column = max(column, min(len(c.Name()), maxColumn))
	}
	for _, c := range calls {
		fmt.Fprintf(text, "    %s\n", strings.TrimSpace(fmt.Sprintf("%-*s  %s", column, c.Name(), c.Place())))
	}
}
