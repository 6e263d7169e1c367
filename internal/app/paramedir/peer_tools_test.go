package paramedir_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// In these options, $FROM and $TO stand for times within the trace.
const (
	byTime    = "<by_time>1</by_time><minimum_time>$FROM</minimum_time><maximum_time>$TO</maximum_time>"
	fromZero  = byTime + "<original_time>0</original_time>"
	unbroken  = fromZero + "<break_states>0</break_states>"
	someTypes = " <type>50000001<value>1</value><value>0</value></type><type>50000002-50000003</type><type>60000019</type></types>"
	toCount   = " <count_events>50000001;50000002:8;60000019</count_events><accum_events>50100001;1000</accum_events>"
	periodic  = "<range>" + toCount + "<sampling_interval>20000000</sampling_interval></range><algorithm> <keep_events>40000001</keep_events>"
)

var peerToolCases = []struct{ name, args, cutter, filter, counters string }{
	{name: "cut", args: "-c", cutter: byTime},
	{name: "cut by percent", args: "-c", cutter: "<minimum_time_percentage>30</minimum_time_percentage><maximum_time_percentage>70</maximum_time_percentage>"},
	{name: "cut from zero", args: "-c", cutter: fromZero},
	{name: "cut past the end", args: "-c", cutter: strings.Replace(fromZero, "$TO", "$TO0", 1)},
	{name: "cut tasks", args: "-c", cutter: fromZero + "<tasks>1,3-4</tasks>"},
	{name: "cut unbroken", args: "-c", cutter: unbroken},
	{name: "cut keeping events", args: "-c", cutter: byTime + "<keep_events>1</keep_events>"},
	{name: "cut without first states", args: "-c", cutter: fromZero + "<remove_first_states>1</remove_first_states>"},
	{name: "cut without last states", args: "-c", cutter: fromZero + "<remove_last_states>1</remove_last_states>"},
	{name: "cut without either", args: "-c", cutter: byTime + "<remove_first_states>1</remove_first_states><remove_last_states>1</remove_last_states>"},
	{name: "filter nothing", args: "-f", filter: "<states>All</states>"},
	{name: "filter", args: "-f", filter: "<states>Running,Synchronization<min_state_time>100000</min_state_time></states><types>" + someTypes + "<comms>1024</comms>"},
	{name: "filter out", args: "-f", filter: `<discard_communications>1</discard_communications><types use="discard">` + someTypes},
	{name: "filter events", args: "-f", filter: "<discard_events>1</discard_events><states>Running</states>"},
	{name: "count", args: "-s", counters: periodic + "</algorithm>"},
	{name: "count globally", args: "-s", counters: periodic + "<global_counters>1</global_counters><remove_states>1</remove_states></algorithm>"},
	{name: "count in bursts", args: "-s", counters: periodic + "<only_in_burst_counting>1</only_in_burst_counting></algorithm>"},
	{name: "count by state", args: "-s", counters: "<range>" + toCount + "<by_intervals_vs_by_states>0</by_intervals_vs_by_states><minimum_burst_time>500000</minimum_burst_time></range>"},
	{name: "cut and filter", args: "-c -f", cutter: fromZero, filter: "<states>Running</states><types>" + someTypes},
	{name: "shift threads", args: "-t shifts"},
	{name: "shift tasks", args: "-tt shifts"},
	{name: "shift applications", args: "-ta shifts"},
	{name: "shift all", args: "-tw shifts"},
	{name: "split", args: "-g 50000003"},
	{name: "translate", args: "-et reference.prv"},
}

// The tools give the records that Paraver's do, in whatever order.
func TestPeerRewritesAsWeDo(t *testing.T) {
	peer(t)
	traces, _ := filepath.Glob(filepath.Join(tracetest.Shared(t, "recorded"), "*", "*.prv"))
	traces = slices.DeleteFunc(traces, func(path string) bool { return strings.Contains(path, "scaling") })
	if len(traces) == 0 {
		t.Fatal("there are no recorded traces")
	}
	for _, path := range traces {
		for _, c := range peerToolCases {
			t.Run(filepath.Base(path)+"/"+c.name, func(t *testing.T) {
				end := open(t, path).End
				times := strings.NewReplacer("$FROM", fmt.Sprint(end*3/10), "$TO", fmt.Sprint(end*7/10))
				files := map[string]string{"tools.xml": times.Replace(toolsXML(c.cutter, c.filter, c.counters)), "shifts": "# in ns\n"}
				for i := range 16 {
					files["shifts"] += fmt.Sprintln(1000 + 77*(i%5))
				}
				for _, suffix := range []string{".prv", ".pcf", ".row"} {
					files["t"+suffix] = read(t, tracefile.Stem(path)+suffix)
				}
				files["reference.prv"] = files["t.prv"]
				files["reference.pcf"] = "EVENT_TYPE\n9 50000003 MPI\nVALUES\n0 Outside MPI\n32 MPI_Init\n20 MPI_Other\n77 MPI_Comm_rank\n"
				args := append(strings.Fields(c.args), "t.prv")
				if c.cutter+c.filter+c.counters != "" {
					args = append(args, "tools.xml")
				}

				theirs := resultsOf(t, files, func() {
					cmd := exec.CommandContext(t.Context(), peer(t), args...)
					cmd.Env = append(cmd.Environ(), "HOME="+t.TempDir())
					if said, err := cmd.CombinedOutput(); err != nil {
						t.Fatalf("paramedir: %v\n%s", err, said)
					}
				})
				ours := resultsOf(t, files, func() {
					if r := run(t, args...); r.status != 0 {
						t.Fatalf("%+v", r)
					}
				})
				if got, want := slices.Sorted(maps.Keys(ours)), slices.Sorted(maps.Keys(theirs)); len(got) == 0 || !slices.Equal(got, want) {
					t.Fatalf("wrote %q, want %q", got, want)
				}
				for name := range ours {
					if difference := firstDifference(comparableText(c.name, theirs[name]), comparableText(c.name, ours[name])); difference != "" {
						t.Errorf("%s: %s", name, difference)
					}
				}
			})
		}
	}
}

func open(t *testing.T, path string) *trace.Trace {
	t.Helper()
	tr, err := parser.Open(t.Context(), path, parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tr.Close() })
	return tr
}

func toolsXML(cutter, filter, counters string) string {
	text := "<config>\n"
	for _, section := range [][2]string{{"cutter", cutter}, {"filter", filter}, {"software_counters", counters}} {
		if section[1] != "" {
			text += fmt.Sprintf("<%[1]s>\n%[2]s\n</%[1]s>\n", section[0], section[1])
		}
	}
	return text + "</config>\n"
}

// resultsOf calls do in a new folder with some files, and returns the traces that appear.
func resultsOf(t *testing.T, files map[string]string, do func()) map[string]string {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	do()
	results := map[string]string{}
	names, _ := filepath.Glob("*.prv")
	for _, name := range names {
		if _, isInput := files[name]; !isInput {
			results[name] = read(t, name)
		}
	}
	return results
}

// comparableText sorts a trace's lines, and leaves out the date, the comments, and
// what a known fault of Paraver's changes.
func comparableText(name, text string) string {
	var lines []string
	var last int64 // the time of the last event
	totals := map[string]int64{}
	for line := range strings.Lines(text) {
		switch fields := strings.Split(line, ":"); {
		case strings.HasPrefix(line, "#Paraver"):
			_, line, _ = strings.Cut(line, ")")
		case line[0] == '#':
			continue
		case fields[0] == "3" && (name == "shift threads" || name == "shift tasks"): // it moves the receive with the sender
			line = strings.Join(slices.Delete(fields, 11, 13), ":")
		case fields[0] == "2" && name == "count by state": // it stamps counts at the wrong end of a state
			totals[strings.Join(fields[2:5], ":")+":"+fields[6]] += number(fields[7])
			continue
		case fields[0] == "2":
			last = max(last, number(fields[5]))
		}
		lines = append(lines, line)
	}
	if name == "cut without last states" || name == "cut without either" { // it stops short of the records at the last time
		lines = slices.DeleteFunc(lines, func(line string) bool {
			fields := strings.Split(line, ":")
			return fields[0] == "2" && number(fields[5]) == last || fields[0] == "3" && number(fields[6]) == last
		})
	}
	for counter, total := range totals {
		lines = append(lines, fmt.Sprintln(counter, total))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func number(field string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(field), 10, 64)
	return n
}
