package paramedir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/prvlens/prvlens/internal/app/rewrite"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// A tool is a flag that rewrites the trace, with its argument.
type tool struct {
	suffix   string // in the result's name
	argument string
	// prepare reads what the tool needs, before the wait for the trace.
	prepare func(ctx context.Context, r *run, argument string) (step, error)
}

// A step writes what a tool makes of a trace.
type step func(ctx context.Context, tr *trace.Trace, path string) error

// splitSuffix is the suffix of the event cutter, whose result is several traces.
const splitSuffix = "event_cutter"

var errNoXML = errors.New("Unable to find XML options file.") //nolint:staticcheck // scripts look for this text

// toolOptions reads the XML, once.
func (r *run) toolOptions() (*toolOptions, error) {
	if r.options != nil {
		return r.options, nil
	}
	if r.xml == "" {
		return nil, errNoXML
	}
	text, err := readText(r.xml)
	if err == nil {
		r.options, err = parseOptions(r.xml, text)
	}
	if err != nil {
		return nil, fmt.Errorf("Cannot load '%s' file.\n    %w", r.xml, err) //nolint:staticcheck // as above
	}
	for _, warning := range r.options.warnings {
		r.complain("Warning", "%s", warning)
	}
	return r.options, nil
}

// lacks returns the error for an XML file without a tool's section.
func (r *run) lacks(section string) error {
	return fmt.Errorf("Parsing xml file '%s' failed.\n    it has no <%s> inside <config>", r.xml, section) //nolint:staticcheck // as above
}

func prepareCutter(_ context.Context, r *run, _ string) (step, error) {
	o, err := r.toolOptions()
	if err != nil || o.cutter == nil {
		return nil, cmp.Or(err, r.lacks("cutter"))
	}
	return func(ctx context.Context, tr *trace.Trace, path string) error {
		return o.cutter.resolve(&tr.Info).Write(ctx, tr, path)
	}, nil
}

func prepareFilter(_ context.Context, r *run, _ string) (step, error) {
	o, err := r.toolOptions()
	if err != nil || o.filter == nil {
		return nil, cmp.Or(err, r.lacks("filter"))
	}
	return func(ctx context.Context, tr *trace.Trace, path string) error {
		filter, unknown := o.filter.resolve(&tr.Info)
		for _, label := range unknown {
			r.complain("Warning", "%s: the trace has no state named %q.", r.xml, label)
		}
		return filter.Write(ctx, tr, path)
	}, nil
}

func prepareCounters(_ context.Context, r *run, _ string) (step, error) {
	o, err := r.toolOptions()
	if err != nil || o.counters == nil {
		return nil, cmp.Or(err, r.lacks("software_counters"))
	}
	return o.counters.Write, nil
}

func prepareShifter(level trace.Level) func(context.Context, *run, string) (step, error) {
	return func(_ context.Context, r *run, file string) (step, error) {
		text, err := readText(file)
		if err != nil {
			return nil, err
		}
		shifts, err := parseShifts(file, text)
		if err != nil {
			return nil, err
		}
		return func(ctx context.Context, tr *trace.Trace, path string) error {
			clipped, err := rewrite.Shift(ctx, tr, path, level, shifts)
			if err == nil && clipped {
				r.complain("Warning", "%s moves records to before time 0; they are cut off there.", file)
			}
			return err
		}, nil
	}
}

func prepareSplitter(_ context.Context, _ *run, argument string) (step, error) {
	eventType, err := strconv.ParseUint(argument, 10, 32)
	if err != nil {
		return nil, fmt.Errorf("the event cutter needs the number of an event type, not '%s'", argument)
	}
	return func(ctx context.Context, tr *trace.Trace, path string) error {
		return rewrite.Split(ctx, tr, uint32(eventType), func(part int) string { return partName(path, part) })
	}, nil
}

func partName(path string, part int) string {
	stem := tracefile.Stem(path)
	return fmt.Sprintf("%s-part%d%s", stem, part, path[len(stem):])
}

func prepareTranslator(ctx context.Context, _ *run, path string) (step, error) {
	reference, err := parser.Open(ctx, path, parser.Options{})
	if err != nil {
		return nil, err
	}
	labels := reference.Labels
	_ = reference.Close() // it was only read
	if len(labels.Types) == 0 {
		return nil, fmt.Errorf("the reference %s has no .pcf with event labels", path)
	}
	return func(ctx context.Context, tr *trace.Trace, path string) error {
		return rewrite.Translate(ctx, tr, path, &labels)
	}, nil
}

// resultName returns the name given with -o, or else the first free one such as X.chop1.filter1.prv.
func (r *run) resultName() string {
	if r.result != "" {
		if _, err := rewrite.Files(r.result); err != nil {
			return r.result + ".prv"
		}
		return r.result
	}
	stem := tracefile.Stem(r.call.trace)
	for _, t := range r.tools[:len(r.tools)-1] {
		stem += "." + t.suffix + "1"
	}
	last := r.tools[len(r.tools)-1].suffix
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s.%s%d.prv", stem, last, n)
		taken := name
		if last == splitSuffix {
			taken = partName(name, 1)
		}
		if _, err := os.Lstat(taken); err != nil {
			return name
		}
	}
}

// rewrite runs the tools, each on the result of the one before, and returns the last result.
func (r *run) rewrite(ctx context.Context) (result string, err error) {
	steps := make([]step, len(r.tools))
	for i, t := range r.tools {
		steps[i], err = t.prepare(ctx, r, t.argument)
		if err != nil {
			return "", err
		}
	}
	result = r.resultName()
	if err := r.checkResult(result); err != nil {
		return "", err
	}
	var folder string
	if len(steps) > 1 {
		// Beside the result, as the system's temporary folder is often too small for a trace.
		var remove func()
		folder, remove, err = outfile.TempFolder(filepath.Dir(result))
		if err != nil {
			return "", err
		}
		defer remove()
	}
	from := r.call.trace
	for i, step := range steps {
		to := result
		if i < len(steps)-1 {
			to = filepath.Join(folder, fmt.Sprintf("%s%d.prv", r.tools[i].suffix, i))
		}
		tr, err := r.open(ctx, from)
		if err != nil {
			return "", err
		}
		err = step(ctx, tr, to)
		_ = tr.Close() // it was only read
		if err != nil {
			return "", err
		}
		from = to
	}
	return result, nil
}

// checkResult refuses a result that may not be written, before any tool has run.
func (r *run) checkResult(result string) error {
	if r.tools[len(r.tools)-1].suffix == splitSuffix {
		result = partName(result, 1)
	}
	files, err := rewrite.Files(result)
	if err != nil {
		return err
	}
	// A tool alone knows whether it changes the labels, and so may share them with its input.
	if len(r.tools) > 1 && tracefile.IsPRV(result) {
		stem := tracefile.Stem(result)
		files = append(files, stem+".pcf", stem+".row")
	}
	return outfile.Check(files...)
}

// checkTools refuses the calls that go on after the event cutter. In a call
// without tools, it notes the arguments that only a tool would use.
func (c *call) checkTools() error {
	split := slices.IndexFunc(c.tools, func(t tool) bool { return t.suffix == splitSuffix })
	if split >= 0 && (split < len(c.tools)-1 || len(c.outputs) > 0) {
		return errors.New("the event cutter writes several traces, so no tool or cfg can follow it")
	}
	if len(c.tools) > 0 {
		return nil
	}
	if c.result != "" {
		c.ignored = append(c.ignored, "-o "+c.result)
	}
	if c.xml != "" {
		c.ignored = append(c.ignored, c.xml)
	}
	return nil
}
