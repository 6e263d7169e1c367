package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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
	root := cli.Commands()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	checkReleased(t, "commands.txt", slices.Concat(describeCommand(root), describeParamedir(t)), verbatim)
}

// helpFlag matches "  -o, --output file   the file to write", with or without shorthand and value.
var helpFlag = regexp.MustCompile(`(?m)^ +(?:(-\w+), )?(--[\w-]+)( \S)?`)

// describeParamedir lists its flags as its help gives them, since it reads them itself.
func describeParamedir(t *testing.T) (lines []string) {
	for _, match := range helpFlag.FindAllStringSubmatch(run(t, "paramedir", "--help"), -1) {
		shorthand, long, value := match[1], match[2], match[3]
		lines = append(lines, describeFlag("prvlens paramedir "+long, shorthand, value != "")...)
	}
	return lines
}

func describeFlag(usage, shorthand string, takesValue bool) []string {
	lines := []string{usage}
	if takesValue {
		lines[0] += " VALUE"
	}
	if shorthand != "" {
		lines = append(lines, usage+" is also "+shorthand)
	}
	return lines
}

// describeCommand lists a command, its flags and its subcommands.
func describeCommand(cmd *cobra.Command) []string {
	name := cmd.CommandPath()
	lines := []string{name}
	addFlag := func(flag *pflag.Flag) {
		shorthand := ""
		if flag.Shorthand != "" {
			shorthand = "-" + flag.Shorthand
		}
		if !flag.Hidden {
			lines = append(lines, describeFlag(name+" --"+flag.Name, shorthand, flag.NoOptDefVal == "")...)
		}
	}
	cmd.InitDefaultHelpFlag()
	cmd.LocalFlags().VisitAll(addFlag)
	cmd.InheritedFlags().VisitAll(addFlag)
	for _, subcommand := range cmd.Commands() {
		// The other hidden commands are those that prvlens starts for itself.
		if !subcommand.Hidden || subcommand.Name() == "completion" {
			lines = append(lines, describeCommand(subcommand)...)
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
	capture := tracetest.Capture(t, 2)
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
		{result: "diagnose", args: []string{"diagnose", capture}},
		{result: "diagnose --at", args: []string{"diagnose", mpi, "--at", "50%"}, noCSV: true},
		{result: "diagnose --at", args: []string{"diagnose", counters, "--at", "50%"}, noCSV: true},
		{result: "info", args: []string{"info", mpi}},
		{result: "info", args: []string{"info", counters}},
		{result: "profile", args: []string{"profile", mpi}},
		{result: "scaling", args: []string{"scaling", series, uneven}},
		{result: "scaling", args: []string{"scaling", counters, mpi, hybrid}},
		{result: "table of a histogram", args: []string{"table", mpi, "mpi-profile"}},
		{result: "table of a timeline", args: []string{"table", mpi, "useful"}},
		{result: "table of totals", args: []string{"table", capture, "kernel-profile"}},
		{result: "table of totals", args: []string{"table", capture, "copy-profile"}},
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
