package prv

import (
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/parser/internal/importer"
)

// A fault is what can be wrong with a line.
type fault int

const (
	noFault fault = iota
	unknownKind
	badNumber
	tooFewFields
	tooManyFields
	unknownObject
	badTime
	backwardState
	badState
	badType
	badCommunicator
	loneType
	strayCPU
	numFaults
)

const skipped = "skipped"

var faults = [numFaults]struct{ reason, outcome string }{
	unknownKind:     {"not a state, event or message record", skipped},
	badNumber:       {"a field is not a whole number of at most 64 bits", skipped},
	tooFewFields:    {"too few fields", skipped},
	tooManyFields:   {fmt.Sprint("more than ", maxPairs, " events on one line"), skipped},
	unknownObject:   {"the header has no such application, task or thread", skipped},
	badTime:         {"a time is negative or too large", skipped},
	backwardState:   {"state ends before it begins", skipped},
	badState:        {"the state is negative or larger than 32 bits", skipped},
	badType:         {"an event type is negative or larger than 32 bits", skipped},
	badCommunicator: {"not a communicator of one of the applications", skipped},
	loneType:        {"the last event type has no value", "kept without it"},
	strayCPU:        {"the CPU is not on the task's node", "kept without a CPU"},
}

// maxExamples is how many lines are named for each fault.
const maxExamples = 3

// A damage counts the faulty lines of some text and remembers the first few.
type damage struct {
	counts [numFaults]int64
	first  [numFaults][maxExamples]int64
	notes  []string // about the file as a whole
}

func (d *damage) add(f fault, line int64) {
	if d.counts[f] < maxExamples {
		d.first[f][d.counts[f]] = line
	}
	d.counts[f]++
}

func (d *damage) note(text string) { d.notes = append(d.notes, text) }

// merge adds the damage of a later piece, which follows the given number of lines.
func (d *damage) merge(piece *damage, linesBefore int64) {
	for f, count := range piece.counts {
		named := min(count, maxExamples)
		for _, line := range piece.first[f][:named] {
			d.add(fault(f), linesBefore+line)
		}
		d.counts[f] += count - named
	}
	for _, text := range piece.notes {
		if !slices.Contains(d.notes, text) { // Each share notes a change of the file.
			d.note(text)
		}
	}
}

func (d *damage) warnings() []importer.Warning {
	var warnings []importer.Warning
	for f, count := range d.counts {
		reason := faults[f].reason
		outcome := faults[f].outcome
		for _, line := range d.first[f][:min(count, maxExamples)] {
			warnings = append(warnings, importer.Warning{Line: line, Text: fmt.Sprintf("%s; line %s", reason, outcome)})
		}
		if count > maxExamples {
			warnings = append(warnings, importer.Warning{Text: fmt.Sprintf("%d lines in all were %s: %s", count, outcome, reason)})
		}
	}
	for _, note := range d.notes {
		warnings = append(warnings, importer.Warning{Text: note})
	}
	return warnings
}
