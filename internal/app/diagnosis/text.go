package diagnosis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
)

// A Section is a part of a report or a moment, worded for people.
type Section struct {
	Title string
	Lines [][]string // in columns
}

func seconds(s float64) string { return profile.Seconds.Format(s) }

// Titles of a report's parts.
const (
	CausesTitle   = "Causes, by the waiting that each made others do"
	CriticalTitle = "Critical path, by function"
)

// CriticalFunctions returns those that are worth reading.
func (r *Report) CriticalFunctions() []Function {
	const most, leastShare = 8, 0.001
	return slices.DeleteFunc(slices.Clone(r.Critical[:min(len(r.Critical), most)]), func(f Function) bool { return f.Share < leastShare })
}

// Sections words a report. It leaves out those that would be empty.
func (r *Report) Sections() []Section {
	var factors, findings, waits, causes, critical, notes [][]string
	for _, f := range r.Factors() {
		factors = append(factors, []string{strings.Repeat("  ", f.Depth) + f.Name, f.Text})
	}
	for i, f := range r.Findings {
		worst := f.Worst[0]
		findings = append(findings, []string{fmt.Sprint(i+1, "."), fmt.Sprintf("%s: %s.", f.Title, f.Text)})
		if f.Why != "" {
			findings = append(findings, []string{"", f.Why})
		}
		findings = append(findings, []string{"", fmt.Sprintf("The worst instance takes %s on rank %d, at %.6f s.", seconds(worst.Seconds), worst.Rank, worst.Begin)})
	}
	for _, w := range r.Waits {
		if most := slices.Max(w.ByRank); w.Seconds > 0 {
			waits = append(waits, []string{w.Title, seconds(w.Seconds), fmt.Sprintf("most on rank %d: %s", slices.Index(w.ByRank, most), seconds(most))})
		}
	}
	for _, c := range r.Causes {
		causes = append(causes, []string{seconds(c.Seconds), c.Who, c.Path})
	}
	for _, f := range r.CriticalFunctions() {
		critical = append(critical, []string{seconds(f.Seconds), Percentage(&f.Share), f.Name})
	}
	for _, note := range r.Notes {
		notes = append(notes, []string{note})
	}
	return Filled(Section{"Efficiency", factors}, Section{"Findings", findings}, Section{"All waiting", waits},
		Section{CausesTitle, causes}, Section{CriticalTitle, critical}, Section{"Notes", notes})
}

// Filled leaves out the sections that have no lines.
func Filled(sections ...Section) []Section {
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Lines) == 0 })
}

// Sections words a moment.
func (m *Moment) Sections() []Section {
	var stacks, waiting, messages [][]string
	for _, s := range m.Stacks {
		stacks = append(stacks, []string{s.Who, s.Doing, strings.Join(s.Frames, " > ")})
	}
	for _, r := range m.Waiting {
		waiting = append(waiting, []string{r.Text})
	}
	for _, r := range m.Messages {
		messages = append(messages, []string{r.Text})
	}
	if more := m.InFlight - len(m.Messages); more > 0 {
		messages = append(messages, []string{fmt.Sprintf("and %d more", more)})
	}
	return Filled(Section{"Where each is", stacks}, Section{"Who waits for whom", waiting}, Section{"Messages in flight", messages})
}

// RecordHeader names the columns of [Report.Records].
var RecordHeader = []string{"kind", "name", "rank", "value", "text"}

// Records lists a report's numbers, one to a line. Times are in seconds.
func (r *Report) Records() (records [][]string) {
	add := func(kind, name, rank string, value *float64, text string) {
		if records = append(records, []string{kind, name, rank, "", text}); value != nil {
			records[len(records)-1][3] = strconv.FormatFloat(*value, 'f', -1, 64)
		}
	}
	e := r.Efficiency
	addFactors := func(kind string, parallel, balance, communication, serialisation, transfer *float64) {
		for i, value := range []*float64{parallel, balance, communication, serialisation, transfer} {
			add(kind, [...]string{"parallel", "load_balance", "communication", "serialisation", "transfer"}[i], "", value, "")
		}
	}
	addFactors("efficiency", e.Parallel, e.LoadBalance, e.Communication, e.Serialisation, e.Transfer)
	if f := e.MPI; f != nil {
		addFactors("mpi", f.Parallel, f.LoadBalance, f.Communication, f.Serialisation, f.Transfer)
	}
	if f := e.OpenMP; f != nil {
		add("openmp", "parallel", "", f.Parallel, "")
		add("openmp", "region", "", f.Region, "")
		add("openmp", "serial", "", f.Serial, "")
	}
	if e.IPC != nil {
		add("counters", "ipc", "", e.IPC, "")
		add("counters", "frequency_ghz", "", e.GHz, "")
	}
	for _, f := range r.Findings {
		add("finding", f.Pattern, "", &f.Seconds, f.Text)
	}
	for _, w := range r.Waits {
		for rank := range w.ByRank {
			if w.Seconds > 0 {
				add("wait", w.Pattern, strconv.Itoa(rank), &w.ByRank[rank], "")
			}
		}
	}
	for _, c := range r.Causes {
		add("cause", c.Path, strconv.Itoa(c.Rank), &c.Seconds, "")
	}
	for _, f := range r.Critical {
		add("critical_path", f.Name, "", &f.Seconds, "")
	}
	for _, note := range r.Notes {
		add("note", "", "", nil, note)
	}
	return records
}
