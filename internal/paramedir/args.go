package paramedir

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// A call is what the arguments ask for.
type call struct {
	trace   string
	outputs map[string]string // by cfg; "" asks for the default name
	ignored []string

	help, version bool

	manyFiles, traceUnits           bool
	hideEmpty, onePlane, manyDigits bool
}

// An option is one of paramedir's flags. Without set, it is not supported.
type option struct {
	short, long, help string
	set               func(*call)
}

var options = []option{
	{"-h", "--help", "Print this help.", func(c *call) { c.help = true }},
	{"-v", "--version", "Print the version.", func(c *call) { c.version = true }},
	{"-m", "--many-files", "Timelines: write a file for each object.", func(c *call) { c.manyFiles = true }},
	{"-tu", "--trace-units", "Timelines: write times as integers in the trace's unit.", func(c *call) { c.traceUnits = true }},
	{"-e", "--empty-columns", "Histograms: hide the empty columns.", func(c *call) { c.hideEmpty = true }},
	{"-p", "--print-plane", "3-D histograms: write only the selected plane.", func(c *call) { c.onePlane = true }},
	{"-npr", "--no-preferences-precision", "Histograms: write 10 decimals, not 2.", func(c *call) { c.manyDigits = true }},

	{short: "-c", long: "--cutter"},
	{short: "-f", long: "--filter"},
	{short: "-s", long: "--software-counters"},
	{short: "-t", long: "--thread-shifter"},
	{short: "-tt", long: "--task-shifter"},
	{short: "-ta", long: "--app-shifter"},
	{short: "-tw", long: "--workload-shifter"},
	{short: "-g", long: "--event-cutter"},
	{short: "-et", long: "--event-translator"},
	{short: "-o", long: "--output-name"},
	{short: "-d", long: "--dump-trace"},
	{short: "-n", long: "--no-load"},
}

func usage() string {
	var b strings.Builder
	b.WriteString(`Usage: paramedir [OPTION]... TRACE CFG [OUTPUT] [CFG [OUTPUT]]...

Writes the last histogram of each cfg, or else its last timeline, as
tab-separated text. A histogram goes to OUTPUT, or to the cfg's name without its
extension. A timeline goes to the same name with ".csv".

Options:
`)
	for _, o := range options {
		if o.set != nil {
			fmt.Fprintf(&b, "  %-33s %s\n", o.short+", "+o.long, o.help)
		}
	}
	b.WriteString("\nThe options that cut, filter, shift or translate a trace are not supported.\n")
	return b.String()
}

// parseArgs sorts the arguments by their look, as they may come in any order.
func parseArgs(args []string) (*call, error) {
	c := &call{outputs: map[string]string{}, help: len(args) == 0}
	previousCfg := ""
	for _, arg := range args {
		cfg := ""
		switch {
		case strings.HasPrefix(arg, "-"):
			i := slices.IndexFunc(options, func(o option) bool { return arg == o.short || arg == o.long })
			if i < 0 {
				return nil, fmt.Errorf("Invalid option '%s'", arg) //nolint:staticcheck // scripts look for this text
			}
			if options[i].set == nil {
				return nil, fmt.Errorf("option '%s' is not supported: this paramedir does not rewrite traces", arg)
			}
			options[i].set(c)
		case isTrace(arg):
			if c.trace != "" {
				c.ignored = append(c.ignored, c.trace)
			}
			c.trace = arg
		case strings.HasSuffix(arg, ".cfg"):
			c.outputs[arg], cfg = "", arg
		case previousCfg != "" && !strings.HasSuffix(arg, ".xml"):
			c.outputs[previousCfg] = arg
		default:
			c.ignored = append(c.ignored, arg)
		}
		previousCfg = cfg
	}
	return c, nil
}

// traceStem returns a trace's path without its suffix, or false if it has none.
func traceStem(path string) (string, bool) {
	for _, suffix := range []string{".prv", ".prv.gz", ".prv.zst"} {
		if stem, ok := strings.CutSuffix(path, suffix); ok {
			return stem, true
		}
	}
	return path, false
}

func isTrace(path string) bool {
	if _, ok := traceStem(path); !ok {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
