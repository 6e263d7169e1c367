package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// A row is a line of the table. A figure that was not measured is 0, and
// leaves its cell and the verdict empty.
type row struct{ measure, trace, ours, reference, ratio, target, met string }

func (b *bench) printf(format string, args ...any) { _, _ = fmt.Fprintf(b.out, format, args...) }

func (b *bench) print(r row) {
	b.printf("| %s |\n", strings.Join([]string{r.measure, r.trace, r.ours, r.reference, r.ratio, r.target, r.met}, " | "))
}

func (b *bench) printHead() {
	b.print(row{measure: "Measure", trace: "Trace", ours: "prvlens", reference: "Beside", ratio: "Ratio", target: "Target", met: "Met"})
	b.printf("|---|---|--:|--:|--:|--:|---|\n")
}

func (b *bench) printFoot() {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // Only Linux has this file.
	if name := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); name != nil {
		processor = string(name[1])
	}
	b.printf("\n%s, %d cores, %s, %s. Runs of prvlens for each median: %d.", processor, runtime.GOMAXPROCS(0), runtime.GOOS, runtime.Version(), b.runs)
	switch {
	case len(b.differs) > 0:
		b.printf(" Of paramedir: %d.\nThe output differs from paramedir's for %s.", b.peerRuns, strings.Join(slices.Compact(b.differs), ", "))
	case len(b.peerResults) > 0:
		b.printf(" Of paramedir: %d.\nEvery table is paramedir's, byte for byte.", b.peerRuns)
	}
	b.printf("\n")
}

// figure formats a number with about three digits, or returns "" for 0.
func figure(x float64, unit string) string {
	switch {
	case x == 0:
		return ""
	case x < 10:
		return fmt.Sprintf("%.2f %s", x, unit)
	case x < 100:
		return fmt.Sprintf("%.1f %s", x, unit)
	}
	return fmt.Sprintf("%.0f %s", x, unit)
}

func (r result) times() string {
	return fmt.Sprintf("%s (CPU %s)", figure(r.wall, "s"), figure(r.cpu, "s"))
}

func verdict(met bool) string {
	if met {
		return "yes"
	}
	return "**no**"
}

// better completes a row in which ours should be some times less than theirs.
func (r row) better(ours, theirs float64, reference, word string, target float64) row {
	if target > 0 {
		r.target = fmt.Sprintf("%g x", target)
	}
	if ours > 0 && theirs > 0 {
		r.reference = reference
		r.ratio = figure(theirs/ours, "x "+word)
		r.met = verdict(theirs >= target*ours)
	}
	return r
}

func faster(measure string, t traceFile, ours result, other string, theirs result, target float64) row {
	r := row{measure: measure, trace: t.label, ours: ours.times()}
	return r.better(ours.wall, theirs.wall, other+" "+theirs.times(), "faster", target)
}

func smaller(measure string, t traceFile, oursMB float64, other string, theirsMB, target float64) row {
	r := row{measure: measure, trace: t.label, ours: figure(oursMB, "MB")}
	return r.better(oursMB, theirsMB, other+" "+figure(theirsMB, "MB"), "smaller", target)
}

func slower(measure string, t traceFile, ours result, other string, theirs result, limit float64) row {
	return row{
		measure:   measure,
		trace:     t.label,
		ours:      ours.times(),
		reference: other + " " + theirs.times(),
		ratio:     figure(ours.wall/theirs.wall, "x as long"),
		target:    fmt.Sprintf("%g x", limit),
		met:       verdict(ours.wall <= limit*theirs.wall),
	}
}

func atMost(measure string, t traceFile, ours float64, unit string, limit float64) row {
	r := row{measure: measure, trace: t.label, ours: figure(ours, unit)}
	if limit > 0 && ours > 0 {
		r.target = fmt.Sprintf("%g %s", limit, unit)
		r.met = verdict(ours <= limit)
	}
	return r
}
