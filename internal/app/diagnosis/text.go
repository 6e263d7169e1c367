package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// A Section is a part of a report or a moment, worded for people.
type Section struct {
	Title string
	Lines [][]string // in columns
}

func seconds(s float64) string { return profile.Seconds.Format(s) }

// Titles of a report's parts.
const (
	FindingsTitle   = "Findings, with their share of all time and the run time that mending each would save"
	EfficiencyTitle = "Efficiency"
	RegionsTitle    = "Regions of computation, by the waiting that each causes"
	CriticalTitle   = "Critical path, by function"
)

// TimeTitle returns that of the shares of the threads' time.
func (r *Report) TimeTitle() string {
	if r.Devices != nil {
		return "Time of the host's threads"
	}
	return "Time of all threads"
}

// CriticalFunctions returns those that are worth reading.
func (r *Report) CriticalFunctions() []Function {
	const maxFunctions, leastShare = 5, 0.01
	first := slices.Clone(r.Critical[:min(len(r.Critical), maxFunctions)])
	return slices.DeleteFunc(first, func(f Function) bool { return f.Share < leastShare })
}

// A TimeShare is a line of the table of shares.
type TimeShare struct {
	Share run.Share
	Title string
	Value float64
}

// TimeShares returns the shares that are worth reading: computation, and then the losses by their size.
func (r *Report) TimeShares() []TimeShare {
	const leastShare = 0.0005
	if r.HasOnlySlices {
		inside := r.Time[run.Useful]
		return []TimeShare{{Share: run.Useful, Title: "In a slice", Value: inside}, {Share: run.Idle, Title: "Outside", Value: 1 - inside}}
	}
	lines := []TimeShare{{Share: run.Useful, Title: run.Useful.String(), Value: r.Time[run.Useful]}}
	for share, value := range r.Time {
		line := TimeShare{Share: run.Share(share), Title: run.Share(share).String(), Value: value}
		if line.Share == run.Transfer && !r.HasMPI {
			line.Title = "Collectives, without waiting"
		}
		if line.Share != run.Useful && value >= leastShare {
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines[1:], func(a, b TimeShare) int { return cmp.Compare(b.Value, a.Value) })
	return lines
}

// Sentence says what the focus is, and what it leaves out.
func (f *FocusReport) Sentence() string {
	if f.LeftOut == "" {
		return fmt.Sprintf("The focus is %s.", f.Reason)
	}
	return fmt.Sprintf("The focus is %s. It leaves out %s.", f.Reason, f.LeftOut)
}

// Sentence says who loses the time where.
func (f *Finding) Sentence() string { return fmt.Sprintf("%s: %s.", f.Title, f.Text) }

// Explanation says what is at fault, and what mending it would gain. It may be empty.
func (f *Finding) Explanation() string {
	if f.Gain == nil || *f.Gain < negligible {
		return f.Why
	}
	return strings.TrimSpace(fmt.Sprintf("%s Without it, the run would be %s shorter.", f.Why, roughly(*f.Gain)))
}

// A SourcePlace is a line of source that a finding is about.
type SourcePlace struct {
	Line run.Line
	// Role says what happens there, as in "where the time is lost".
	Role string
}

// Sources returns the lines that the trace gives for a finding: first that of its cause.
func (f *Finding) Sources() []SourcePlace {
	var places []SourcePlace
	switch code := f.CauseCode; {
	case f.CauseLine.Source.Number != 0:
		places = append(places, SourcePlace{Line: f.CauseLine.Source, Role: "the slow line"})
	case code != nil && code.Begin.Source.Number != 0 && code.Begin.Source != f.Source:
		places = append(places, SourcePlace{Line: code.Begin.Source, Role: "where the slow code begins"})
	case code != nil && code.End.Source.Number != 0 && code.End.Source != f.Source:
		places = append(places, SourcePlace{Line: code.End.Source, Role: "where the slow code ends"})
	}
	if f.Source.Number != 0 {
		places = append(places, SourcePlace{Line: f.Source, Role: "where the time is lost"})
	}
	return places
}

// RegionHeader names the columns of [Region.Columns].
var RegionHeader = []string{"Time", "Count", "Mean", "Balance", "IPC", "Causes waiting", "Code"}

// Columns words a region's figures. Those that are unknown are dashes.
func (r *Region) Columns() []string {
	balance, ipc, waiting := "-", "-", "-"
	if r.LoadBalance != nil {
		balance = Percentage(r.LoadBalance)
	}
	if r.IPC != nil {
		ipc = fmt.Sprintf("%.2f", *r.IPC)
	}
	if r.Waiting > 0 {
		waiting = seconds(r.Waiting)
	}
	return []string{seconds(r.Seconds), humanize.Comma(int64(r.Count)), seconds(r.Mean), balance, ipc, waiting, r.Name}
}

// Sections words a report. It leaves out those that would be empty, and of a healthy run all that explain losses.
func (r *Report) Sections() []Section {
	const maxRegions = 6
	sections := []Section{
		{Title: FindingsTitle, Lines: r.findingLines()},
		{Title: DeviceTimeTitle, Lines: factorLines(r.DeviceShares())},
		{Title: DevicesTitle, Lines: r.DeviceLines()},
		{Title: r.TimeTitle(), Lines: r.shareLines()},
		{Title: EfficiencyTitle, Lines: factorLines(r.Factors())},
		{Title: RegionsTitle, Lines: r.RegionLines(maxRegions)},
	}
	if !r.Healthy {
		sections = append(sections, Section{Title: "All waiting", Lines: r.waitLines()})
		sections = append(sections, Section{Title: CriticalTitle, Lines: r.criticalLines()})
	}
	notes := Section{Title: "Notes"}
	for _, note := range r.Notes {
		notes.Lines = append(notes.Lines, []string{note})
	}
	return Filled(append(sections, notes)...)
}

func (r *Report) findingLines() (lines [][]string) {
	for i, f := range r.Findings {
		gain := ""
		if f.Gain != nil {
			gain = "saves " + roughly(*f.Gain)
		}
		lines = append(lines, []string{fmt.Sprint(i+1, "."), roughly(f.Share), gain, f.Sentence()})
		if f.Why != "" {
			lines = append(lines, []string{"", "", "", f.Why})
		}
	}
	return lines
}

func (r *Report) shareLines() (lines [][]string) {
	for _, line := range r.TimeShares() {
		lines = append(lines, []string{line.Title, Percentage(&line.Value)})
	}
	return lines
}

func factorLines(factors []Factor) (lines [][]string) {
	for _, f := range factors {
		lines = append(lines, []string{strings.Repeat("  ", f.Depth) + f.Name, f.Text})
	}
	return lines
}

// RegionLines lists the first regions that have a name and matter, under a header. It is nil if there are none.
func (r *Report) RegionLines(limit int) [][]string {
	lines := [][]string{slices.Clone(RegionHeader)}
	for _, region := range r.Regions {
		matters := region.Share >= negligible || region.Waiting >= negligible*(r.To-r.From)
		if matters && region.Kind != run.Unnamed.Key() && len(lines) <= limit {
			lines = append(lines, region.Columns())
		}
	}
	if len(lines) == 1 {
		return nil
	}
	return WithoutEmptyColumns(lines)
}

// WithoutEmptyColumns drops the columns that have only blanks or dashes below their header.
func WithoutEmptyColumns(lines [][]string) [][]string {
	for column := len(lines[0]) - 1; column >= 0; column-- {
		if slices.ContainsFunc(lines[1:], func(line []string) bool { return line[column] != "" && line[column] != "-" }) {
			continue
		}
		for i := range lines {
			lines[i] = slices.Delete(lines[i], column, column+1)
		}
	}
	return lines
}

func (r *Report) waitLines() (lines [][]string) {
	const leastShare = 0.001 // of the span
	for _, w := range r.Waits {
		if w.Seconds >= leastShare*(r.To-r.From) && w.Seconds > 0 {
			most := slices.Max(w.ByRank)
			lines = append(lines, []string{w.Title, seconds(w.Seconds), fmt.Sprintf("most on rank %d: %s", slices.Index(w.ByRank, most), seconds(most))})
		}
	}
	return lines
}

func (r *Report) criticalLines() (lines [][]string) {
	for _, f := range r.CriticalFunctions() {
		lines = append(lines, []string{seconds(f.Seconds), Percentage(&f.Share), f.Title()})
	}
	return lines
}

// Filled leaves out the sections that have no lines.
func Filled(sections ...Section) []Section {
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Lines) == 0 })
}

// Sections words a moment.
func (m *Moment) Sections() []Section {
	stacks := Section{Title: "Where each is"}
	for _, s := range m.Stacks {
		stacks.Lines = append(stacks.Lines, []string{s.Who, s.Doing, strings.Join(s.Frames, " > ")})
	}
	waiting := Section{Title: "Who waits for whom"}
	for _, r := range m.Waiting {
		waiting.Lines = append(waiting.Lines, []string{r.Text})
	}
	messages := Section{Title: "Messages in flight"}
	for _, r := range m.Messages {
		messages.Lines = append(messages.Lines, []string{r.Text})
	}
	if more := m.InFlight - len(m.Messages); more > 0 {
		messages.Lines = append(messages.Lines, []string{fmt.Sprintf("and %d more", more)})
	}
	return Filled(stacks, waiting, messages)
}
