package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
)

// Heading has the result in a line, and says which part of the runs it is about.
func (s *Scaling) Heading() string {
	last := s.Points[len(s.Points)-1]
	if len(s.Points) == 1 {
		text := fmt.Sprintf("There are runs of only one size, %s, so they show no scaling.", last.Size())
		return strings.TrimSpace(text + crowding(last.Runs) + "\n" + s.Part)
	}
	kind := "Strong"
	if s.Kind == Weak {
		kind = "Weak"
	}
	text := fmt.Sprintf("%s scaling from %s to %s: speed-up %.2f, efficiency %s.",
		kind, s.Points[0].Size(), last.Size(), last.Speedup, diagnosis.Percentage(&last.Efficiency))
	// Ranks that take turns on a core look like serial code.
	if caveat := crowding(s.Runs()); caveat != "" {
		text += caveat
	} else if s.SerialFraction != nil {
		text += fmt.Sprintf(" Amdahl's serial fraction is %s.", diagnosis.Percentage(s.SerialFraction))
	}
	return strings.TrimSpace(text + "\n" + s.Part)
}

// Heading has the verdict, and says which part of the runs it is about.
func (c *Comparison) Heading() string { return strings.TrimSpace(c.Verdict + "\n" + c.Part) }

// A Row is a line of the POP table.
type Row struct {
	Name         string
	Depth        int
	Values       []*float64 // by point
	IsEfficiency bool
}

// Text writes one of a row's values.
func (r Row) Text(point int) string {
	if value := r.Values[point]; value != nil && !r.IsEfficiency {
		return fmt.Sprintf("%.2f", *value)
	}
	return diagnosis.Percentage(r.Values[point])
}

// Table returns the rows of the POP table that some point has.
func (s *Scaling) Table() (rows []Row) {
	add := func(depth int, name string, isEfficiency bool, value func(*POP) *float64) {
		row := Row{Name: name, Depth: depth, IsEfficiency: isEfficiency}
		known := false
		for i := range s.Points {
			row.Values = append(row.Values, value(&s.Points[i].POP))
			known = known || row.Values[i] != nil
		}
		if known {
			rows = append(rows, row)
		}
	}
	addOfDevices := func(depth int, name string, value func(*DevicePOP) *float64) {
		add(depth, name, true, func(p *POP) *float64 { return value(cmp.Or(p.Devices, new(DevicePOP))) })
	}
	addOfDevices(0, "Global efficiency of the GPUs", func(p *DevicePOP) *float64 { return p.Global })
	addOfDevices(1, "Parallel efficiency", func(p *DevicePOP) *float64 { return p.Parallel })
	addOfDevices(2, "Load balance", func(p *DevicePOP) *float64 { return p.LoadBalance })
	addOfDevices(2, "Communication", func(p *DevicePOP) *float64 { return p.Communication })
	addOfDevices(2, "Orchestration", func(p *DevicePOP) *float64 { return p.Orchestration })
	addOfDevices(1, "Computation scalability", func(p *DevicePOP) *float64 { return p.Computation })
	global := "Global efficiency"
	if len(rows) > 0 {
		global += " of the host"
	}
	add(0, global, true, func(p *POP) *float64 { return p.Global })
	add(1, "Parallel efficiency", true, func(p *POP) *float64 { return p.Parallel })
	add(2, "Load balance", true, func(p *POP) *float64 { return p.LoadBalance })
	add(2, "Communication", true, func(p *POP) *float64 { return p.Communication })
	add(3, "Serialisation", true, func(p *POP) *float64 { return p.Serialisation })
	add(3, "Transfer", true, func(p *POP) *float64 { return p.Transfer })
	add(1, "Computation scalability", true, func(p *POP) *float64 { return p.Computation })
	add(2, "Instruction scalability", true, func(p *POP) *float64 { return p.Instructions })
	add(2, "IPC scalability", true, func(p *POP) *float64 { return p.IPCScaling })
	add(2, "Frequency scalability", true, func(p *POP) *float64 { return p.Frequency })
	add(0, "IPC", false, func(p *POP) *float64 { return p.IPC })
	add(0, "Frequency (GHz)", false, func(p *POP) *float64 { return p.GHz })
	return rows
}

func (i *Interval) text(format func(float64) string) string {
	if i == nil {
		return ""
	}
	return format(max(0, i.Low)) + " to " + format(i.High)
}

func twoDecimals(x float64) string { return fmt.Sprintf("%.2f", x) }

// Times lists the points, under a header.
func (s *Scaling) Times() diagnosis.Section {
	lines := [][]string{{"size", "runs", "median", "range", "95% interval of the mean", "speed-up", "its interval", "efficiency"}}
	for _, p := range s.Points {
		var spread *Interval
		if p.Count > 1 {
			spread = &Interval{Low: p.Fastest, High: p.Slowest}
		}
		lines = append(lines, []string{
			p.Size(), strconv.Itoa(p.Count), seconds(p.Seconds), spread.text(seconds), p.Interval.text(seconds),
			twoDecimals(p.Speedup), p.SpeedupInterval.text(twoDecimals), diagnosis.Percentage(&p.Efficiency),
		})
	}
	return diagnosis.Section{Title: "Times", Lines: diagnosis.WithoutEmptyColumns(lines)}
}

// POP has the table of efficiencies, under a header.
func (s *Scaling) POP() diagnosis.Section {
	lines := [][]string{{""}}
	for _, p := range s.Points {
		lines[0] = append(lines[0], p.Size())
	}
	for _, row := range s.Table() {
		line := []string{fmt.Sprintf("%*s%s", 2*row.Depth, "", row.Name)}
		for point := range s.Points {
			line = append(line, row.Text(point))
		}
		lines = append(lines, line)
	}
	return diagnosis.Section{Title: "POP efficiencies", Lines: lines}
}

// Models lists the first functions, under a header.
func (s *Scaling) Models(limit int) diagnosis.Section {
	section := diagnosis.Section{Title: fmt.Sprintf("Functions, by their time on %d threads (an extrapolation)", s.Target)}
	for i, f := range s.Functions[:min(limit, len(s.Functions))] {
		if i == 0 {
			section.Lines = [][]string{{
				"function", "trend", "on " + s.Points[len(s.Points)-1].Size(), fmt.Sprint("on ", s.Target), "model, in s", "its error", "serial fraction",
			}}
		}
		serial := ""
		if f.SerialFraction != nil {
			serial = diagnosis.Percentage(f.SerialFraction)
		}
		predicted := "unknown"
		model := "none fits"
		if f.Fits {
			predicted = seconds(f.Predicted)
			model = f.Model
		}
		section.Lines = append(section.Lines, []string{f.Name, f.Trend, seconds(f.Max[len(f.Max)-1]), predicted, model, diagnosis.Percentage(&f.Error), serial})
	}
	return section
}

// Runs returns all runs, by size.
func (s *Scaling) Runs() (runs []*Run) {
	for _, p := range s.Points {
		runs = append(runs, p.Runs...)
	}
	return runs
}

// Listing has each run's time and placement.
func Listing(title string, runs []*Run) diagnosis.Section {
	section := diagnosis.Section{Title: title}
	for _, r := range runs {
		section.Lines = append(section.Lines, []string{r.Name, seconds(r.Seconds), strings.TrimSuffix(r.Placement+"; "+r.CPU, "; ")})
	}
	return section
}

func cautions(odd []Odd, warnings []string) diagnosis.Section {
	section := diagnosis.Section{Title: "Take care"}
	for _, o := range odd {
		section.Lines = append(section.Lines, []string{o.Text})
	}
	for _, w := range warnings {
		section.Lines = append(section.Lines, []string{w})
	}
	return section
}

// Cautions lists the odd runs and the warnings.
func (s *Scaling) Cautions() diagnosis.Section { return cautions(s.Odd, s.Warnings) }

// maxListed is how many lines of a ranked list go on a terminal.
const maxListed = 12

// Sections returns the study as text.
func (s *Scaling) Sections() []diagnosis.Section {
	return diagnosis.Filled(s.Times(), s.Cautions(), s.POP(), s.Models(maxListed), Listing("Runs", s.Runs()))
}

// Sections returns the comparison as text.
func (c *Comparison) Sections() []diagnosis.Section {
	table := func(what string, differences []Difference) (section diagnosis.Section) {
		section.Title = "By " + what + ", for the mean thread" + c.atSize()
		for i, d := range differences[:min(len(differences), 2*maxListed)] {
			if i == 0 {
				section.Lines = [][]string{{what, "A", "B", "difference", "noise"}}
			}
			sign := "+"
			if d.Difference < 0 {
				sign = "-"
			}
			section.Lines = append(section.Lines, []string{d.Name, seconds(d.A), seconds(d.B), sign + seconds(math.Abs(d.Difference)), string(d.Noise)})
		}
		return section
	}
	return diagnosis.Filled(
		c.bySize(), cautions(c.Odd, c.Warnings), c.factors(), table("function", c.Functions), table("wait state", c.Waits),
		Listing("A"+c.atSize(), c.A.Runs), Listing("B"+c.atSize(), c.B.Runs),
	)
}

// atSize continues the title of a section that is about only the largest of several sizes.
func (c *Comparison) atSize() string {
	if len(c.Sizes) < 2 {
		return ""
	}
	return ", at size " + c.Sizes[len(c.Sizes)-1].Size()
}

// bySize lists the sizes under a header, if there are several.
func (c *Comparison) bySize() diagnosis.Section {
	section := diagnosis.Section{Title: "By size"}
	if len(c.Sizes) < 2 {
		return section
	}
	section.Lines = [][]string{{"size", "A", "B", "change", "noise"}}
	for _, s := range c.Sizes {
		section.Lines = append(section.Lines, []string{s.Size(), seconds(s.A), seconds(s.B), fmt.Sprintf("%+.1f%%", 100*s.Change), string(s.Noise)})
	}
	return section
}

// factors has the efficiencies of each side's typical run, under a header.
func (c *Comparison) factors() diagnosis.Section {
	section := diagnosis.Section{Title: "POP efficiencies" + c.atSize(), Lines: [][]string{{"factor", "A", "B"}}}
	ofB := c.B.Typical().Summary().factors()
	for _, a := range c.A.Typical().Summary().factors() {
		i := slices.IndexFunc(ofB, func(b diagnosis.Factor) bool {
			return b.Name == a.Name && b.Depth == a.Depth && b.OfDevices == a.OfDevices
		})
		if i >= 0 {
			section.Lines = append(section.Lines, []string{fmt.Sprintf("%*s%s", 2*a.Depth, "", a.Name), a.Text, ofB[i].Text})
			ofB = ofB[i+1:] // A name may come again, further down.
		}
	}
	if len(section.Lines) == 1 {
		section.Lines = nil
	}
	return section
}

// digits writes a number without rounding it, and nil as nothing.
func digits(x *float64) string {
	if x == nil {
		return ""
	}
	return strconv.FormatFloat(*x, 'f', -1, 64)
}

// Records has a header, and a line of unrounded numbers for each point.
func (s *Scaling) Records() [][]string {
	records := [][]string{{
		"processes", "threads", "runs", "seconds", "min_seconds", "max_seconds", "speedup", "efficiency", "global", "parallel", "load_balance", "communication",
		"serialisation", "transfer", "computation_scalability", "instruction_scalability", "ipc_scalability", "frequency_scalability", "ipc", "frequency_ghz",
	}}
	for _, p := range s.Points {
		record := []string{strconv.Itoa(p.Ranks), strconv.Itoa(p.Threads), strconv.Itoa(p.Count)}
		f := p.POP
		for _, x := range []*float64{
			&p.Seconds, &p.Fastest, &p.Slowest, &p.Speedup, &p.Efficiency, f.Global, f.Parallel, f.LoadBalance, f.Communication,
			f.Serialisation, f.Transfer, f.Computation, f.Instructions, f.IPCScaling, f.Frequency, f.IPC, f.GHz,
		} {
			record = append(record, digits(x))
		}
		records = append(records, record)
	}
	return records
}

// Records has a header, and a line of unrounded numbers for each difference.
func (c *Comparison) Records() [][]string {
	records := [][]string{{"kind", "name", "a_seconds", "b_seconds", "difference_seconds", "noise"}}
	add := func(kind string, differences ...Difference) {
		for _, d := range differences {
			records = append(records, []string{kind, d.Name, digits(&d.A), digits(&d.B), digits(&d.Difference), string(d.Noise)})
		}
	}
	add("run", Difference{Name: "time", A: c.A.Seconds, B: c.B.Seconds, Difference: c.B.Seconds - c.A.Seconds, Noise: c.Noise})
	if len(c.Sizes) > 1 {
		for _, s := range c.Sizes {
			add("size", Difference{Name: s.Size(), A: s.A, B: s.B, Difference: s.B - s.A, Noise: s.Noise})
		}
	}
	add("function", c.Functions...)
	add("wait", c.Waits...)
	return records
}
