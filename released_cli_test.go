package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/cli"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func TestMain(m *testing.M) { tracetest.Main(m) }

// run calls the program, which must succeed, and returns its standard output.
func run(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := cli.Main(append([]string{"prvlens"}, args...), &stdout, &stderr); status != 0 {
		t.Fatalf("prvlens %s exits with %d: %s", strings.Join(args, " "), status, &stderr)
	}
	return stdout.String()
}

func TestReleasedCommands(t *testing.T) {
	// The completion command is hidden from the help.
	today := slices.Concat(describeCommand(t), describeCommand(t, "completion"))
	checkReleased(t, "commands.txt", today, verbatim)
}

var (
	// helpFlag matches "  -o, --output file   the file to write", with or without shorthand and value.
	helpFlag = regexp.MustCompile(`(?m)^ +(?:(-\w+), )?(--[\w-]+)( \S)?`)
	// helpCommands matches the indented lines that list a command's subcommands.
	helpCommands = regexp.MustCompile(`(?m)^[\w ]*Commands:\n((?:  .*\n)+)`)
)

// describeCommand lists a command, its flags and its subcommands, as its help gives them.
func describeCommand(t *testing.T, path ...string) []string {
	name := strings.Join(append([]string{"prvlens"}, path...), " ")
	help := run(t, slices.Concat(path, []string{"--help"})...)
	lines := []string{name}
	for _, match := range helpFlag.FindAllStringSubmatch(help, -1) {
		shorthand, long, value := match[1], match[2], match[3]
		if value == "" {
			lines = append(lines, name+" "+long)
		} else {
			lines = append(lines, name+" "+long+" VALUE")
		}
		if shorthand != "" {
			lines = append(lines, name+" "+long+" is also "+shorthand)
		}
	}
	for _, match := range helpCommands.FindAllStringSubmatch(help, -1) {
		for line := range strings.Lines(match[1]) {
			subcommand := strings.Fields(line)[:1]
			lines = append(lines, describeCommand(t, slices.Concat(path, subcommand)...)...)
		}
	}
	return lines
}

func TestReleasedViews(t *testing.T) {
	var views []struct {
		Name  string `json:"name"`
		Table bool   `json:"table"`
	}
	if err := json.Unmarshal([]byte(run(t, "views", "--json")), &views); err != nil {
		t.Fatal(err)
	}
	var today []string
	for _, v := range views {
		if v.Table {
			today = append(today, v.Name+" table")
		} else {
			today = append(today, v.Name+" timeline")
		}
	}
	checkReleased(t, "views.txt", today, verbatim)
}

// A sample is a call whose output shows some of the keys and columns of one kind of result.
type sample struct {
	result string
	args   []string
	noCSV  bool
}

// samples returns calls that between them give a value to every key, the optional ones too.
func samples(t *testing.T) []sample {
	const (
		mpi      = "testdata/traces/late-sender.prv"
		hybrid   = "testdata/traces/hybrid.prv.gz"
		counters = "testdata/released/counters.prv"
	)
	series := tracetest.Series(t)
	steady, uneven := t.TempDir(), t.TempDir()
	for repeat := range 5 {
		name := fmt.Sprint("run", repeat)
		program := tracetest.Program{Ranks: 8, Noise: float64(repeat) / 100}
		program.Write(t, steady, name)
		if repeat == 0 {
			program.Slow = []int{4, 5, 6, 7}
		}
		program.Write(t, uneven, name)
	}
	return []sample{
		{result: "cache", args: []string{"cache"}},
		{result: "compare", args: []string{"compare", steady, uneven}},
		{result: "compare", args: []string{"compare", uneven, steady}},
		{result: "diagnose", args: []string{"diagnose", mpi}},
		{result: "diagnose", args: []string{"diagnose", hybrid}},
		{result: "diagnose", args: []string{"diagnose", counters}},
		{result: "diagnose --at", args: []string{"diagnose", mpi, "--at", "50%"}, noCSV: true},
		{result: "diagnose --at", args: []string{"diagnose", counters, "--at", "50%"}, noCSV: true},
		{result: "info", args: []string{"info", mpi}},
		{result: "info", args: []string{"info", counters}},
		{result: "profile", args: []string{"profile", mpi}},
		{result: "scaling", args: []string{"scaling", series, uneven}},
		{result: "scaling", args: []string{"scaling", counters, mpi, hybrid}},
		{result: "table of a histogram", args: []string{"table", mpi, "mpi-profile"}},
		{result: "table of a timeline", args: []string{"table", mpi, "useful"}},
		{result: "table --stats", args: []string{"table", mpi, "useful", "--stats", "all"}},
		{result: "views", args: []string{"views"}},
	}
}

func TestReleasedJSON(t *testing.T) {
	var today []string
	for _, s := range samples(t) {
		var value any
		if err := json.Unmarshal([]byte(run(t, append(s.args, "--json")...)), &value); err != nil {
			t.Fatalf("%s: %v", s.args, err)
		}
		today = append(today, describeJSON(s.result+": $", value)...)
	}
	checkReleased(t, "json.txt", today, verbatim)
}

// describeJSON lists the path and kind of a value, and of all values inside it.
// A null has no kind, and promises nothing.
func describeJSON(path string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		lines := []string{path + " object"}
		for key, member := range value {
			lines = append(lines, describeJSON(path+"."+key, member)...)
		}
		return lines
	case []any:
		lines := []string{path + " array"}
		for _, element := range value {
			lines = append(lines, describeJSON(path+"[]", element)...)
		}
		return lines
	case string:
		return []string{path + " string"}
	case float64:
		return []string{path + " number"}
	case bool:
		return []string{path + " boolean"}
	}
	return nil
}

func TestReleasedCSV(t *testing.T) {
	var today []string
	for _, s := range samples(t) {
		if s.noCSV {
			continue
		}
		text := run(t, append(s.args, "--format", "csv")...)
		header, err := csv.NewReader(strings.NewReader(text)).Read()
		if err != nil {
			t.Fatalf("%s: %v", s.args, err)
		}
		for _, column := range header {
			today = append(today, s.result+": "+column)
		}
	}
	checkReleased(t, "csv.txt", today, verbatim)
}
