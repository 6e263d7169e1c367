package paramedir

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/parserhook"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// A call is what the arguments ask for.
type call struct {
	trace   string
	outputs map[string]string // by cfg; "" asks for the default name
	ignored []string

	tools       []tool
	xml, result string

	help, version bool

	manyFiles, traceUnits           bool // for timelines
	hideEmpty, onePlane, manyDigits bool // for histograms
}

// An option is one of paramedir's flags.
type option struct {
	short, long string
	argument    string // its name, if the flag takes one
	help        string
	set         func(c *call, argument string)
}

var options = []option{
	{"-h", "--help", "", "Print this help.", func(c *call, _ string) { c.help = true }},
	{"-v", "--version", "", "Print the version.", func(c *call, _ string) { c.version = true }},
	{"-m", "--many-files", "", "Timelines: write a file for each object.", func(c *call, _ string) { c.manyFiles = true }},
	{"-tu", "--trace-units", "", "Timelines: write times as integers in the trace's unit.", func(c *call, _ string) { c.traceUnits = true }},
	{"-e", "--empty-columns", "", "Histograms: hide the empty columns.", func(c *call, _ string) { c.hideEmpty = true }},
	{"-p", "--print-plane", "", "3-D histograms: write only the selected plane.", func(c *call, _ string) { c.onePlane = true }},
	{"-npr", "--no-preferences-precision", "", "Histograms: write 10 decimals, not 2.", func(c *call, _ string) { c.manyDigits = true }},

	{"-c", "--cutter", "", "Cut the trace as the XML says.", addTool("chop", prepareCutter)},
	{"-f", "--filter", "", "Filter it as the XML says.", addTool("filter", prepareFilter)},
	{"-s", "--software-counters", "", "Count and sum its events as the XML says.", addTool("sc", prepareCounters)},
	{"-t", "--thread-shifter", "FILE", "Add to each thread's times its line of FILE.", addTool("shift", prepareShifter(trace.Thread))},
	{"-tt", "--task-shifter", "FILE", "The same for each task.", addTool("shift", prepareShifter(trace.Task))},
	{"-ta", "--app-shifter", "FILE", "The same for each application.", addTool("shift", prepareShifter(trace.Application))},
	{"-tw", "--workload-shifter", "FILE", "The same for the whole trace.", addTool("shift", prepareShifter(trace.Workload))},
	{"-g", "--event-cutter", "TYPE", "Split the trace at the events of a type.", addTool(splitSuffix, prepareSplitter)},
	{"-et", "--event-translator", "TRACE", "Number event values as another trace does.", addTool("translated", prepareTranslator)},
	{"-o", "--output-name", "FILE", "Name the resulting trace.", func(c *call, name string) { c.result = name }},
}

func addTool(suffix string, prepare func(context.Context, *run, string) (step, error)) func(*call, string) {
	return func(c *call, argument string) {
		c.tools = append(c.tools, tool{suffix: suffix, argument: argument, prepare: prepare})
	}
}

// Usage returns the help.
func Usage() string {
	var b strings.Builder
	b.WriteString(`Usage: paramedir [OPTION]... TRACE [TOOLS.xml] [CFG [OUTPUT]]...

Writes the last histogram of each cfg, or else its last timeline, as
tab-separated text. A histogram goes to OUTPUT, or to the cfg's name without its
extension. A timeline goes to the same name with ".csv".

The options that rewrite the trace run first, in their order, each on the result
of the one before. The cfgs then run on the last result.

Options:
`)
	for _, o := range options {
		fmt.Fprintf(&b, "  %-33s %s\n", o.short+", "+o.long+" "+o.argument, o.help)
	}
	return b.String()
}

// parseArgs sorts the arguments by their look, as they may come in any order.
func parseArgs(args []string) (*call, error) {
	c := &call{outputs: map[string]string{}, help: len(args) == 0}
	previousCfg := ""
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		cfg := "" // arg, if that is a cfg
		switch {
		case strings.HasPrefix(arg, "-"):
			i := slices.IndexFunc(options, func(o option) bool { return arg == o.short || arg == o.long })
			if i < 0 {
				return nil, fmt.Errorf("Invalid option '%s'", arg) //nolint:staticcheck // scripts look for this text
			}
			argument := ""
			if name := options[i].argument; name != "" {
				args = args[1:]
				if len(args) == 0 {
					return nil, fmt.Errorf("option '%s' needs a %s", arg, name)
				}
				argument = args[0]
			}
			options[i].set(c, argument)
		case isTrace(arg), c.trace == "" && parserhook.IsCapture(arg):
			if c.trace != "" {
				c.ignored = append(c.ignored, c.trace)
			}
			c.trace = arg
		case hasSuffix(arg, ".xml"):
			if c.xml != "" {
				c.ignored = append(c.ignored, c.xml)
			}
			c.xml = arg
		case hasSuffix(arg, ".cfg"):
			c.outputs[arg] = ""
			cfg = arg
		case previousCfg != "":
			c.outputs[previousCfg] = arg
		default:
			c.ignored = append(c.ignored, arg)
		}
		previousCfg = cfg
	}
	return c, c.checkTools()
}

func hasSuffix(name, suffix string) bool { return strings.EqualFold(filepath.Ext(name), suffix) }

func isTrace(path string) bool {
	if !parser.IsTrace(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
