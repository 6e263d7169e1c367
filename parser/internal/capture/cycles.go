package capture

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/base/prvtext"
)

// A profiler with a schedule records in cycles, and writes a file for each rank and cycle. A folder
// may also keep those of earlier runs. One cycle is opened, and they are not joined: the time between
// them is not traced, is mostly the profiler's own writing, and is often far longer than they are.
// Only the heads of the files tell the cycles, so that the others cost next to nothing.

// cycleVariable names the environment variable that chooses a cycle, from 1.
const cycleVariable = "PRVLENS_CYCLE"

// A CycleStart is what the head of a file says of its cycle.
type CycleStart struct {
	Rank    int    // or UnknownRank
	Process string // its id on its host
	Time    int64  // of an early event, with the base of the clock if that comes before it
}

// A cycleFile is a member that tells where its cycle starts.
type cycleFile struct {
	member
	CycleStart
}

// A cycle has at most one file of each worker.
type cycle []cycleFile

// chooseCycle leaves out the members of all cycles but one. The notice is empty unless there are several.
func chooseCycle(fsys fs.FS, members []member) (chosen []member, notice string, _ error) {
	if len(members) < 2 {
		return members, "", nil
	}
	cycles := splitCycles(cycleFilesOf(fsys, members))
	if len(cycles) < 2 {
		return members, "", nil
	}
	number, why, err := cycleToOpen(cycles)
	if err != nil {
		return nil, "", err
	}
	isLeftOut := map[string]bool{}
	for i, c := range cycles {
		for _, file := range c {
			isLeftOut[file.name] = i+1 != number
		}
	}
	chosen = slices.DeleteFunc(members, func(m member) bool { return isLeftOut[m.name] })
	notice = fmt.Sprintf("has %d cycles of the profiler; only cycle %d is read%s, which has %s; set %s to a number from 1 to %[1]d for another",
		len(cycles), number, why, cycles[number-1][0].name, cycleVariable)
	return chosen, notice, nil
}

// cycleFilesOf returns the members that tell their start, in the order of that.
func cycleFilesOf(fsys fs.FS, members []member) (files []cycleFile) {
	for _, m := range members {
		if m.reader == nil || m.reader.Start == nil {
			continue
		}
		var start *CycleStart
		in := Input{FS: fsys, Path: m.path}
		// The first pass reports a file that cannot be read.
		_ = in.ReadContent(func(content *prvtext.Reader) error {
			start = m.reader.Start(content.Reader)
			return nil
		})
		if start == nil {
			continue
		}
		if start.Rank == UnknownRank {
			start.Rank = m.namedRank()
		}
		files = append(files, cycleFile{member: m, CycleStart: *start})
	}
	slices.SortStableFunc(files, func(a, b cycleFile) int { return cmp.Compare(a.Time, b.Time) })
	return files
}

// handlerSuffix is what PyTorch's tensorboard_trace_handler appends to the name of a worker.
var handlerSuffix = regexp.MustCompile(`\.\d+\.pt\.trace\.json(\.tmp)?$`)

// worker returns a text that is the same for the files of one rank. The id of
// the process cannot serve, since containers give the same to several ranks.
func (f *cycleFile) worker() string {
	if f.Rank != UnknownRank {
		return fmt.Sprint("rank ", f.Rank)
	}
	return "file " + handlerSuffix.ReplaceAllString(plainName(f.name), "")
}

// splitCycles returns nil if no worker has several files, or if one has a copy of a file.
func splitCycles(files []cycleFile) []cycle {
	period := int64(math.MaxInt64) // the shortest time between two files of a worker
	lastStart := map[string]int64{}
	for _, file := range files {
		if last, isRepeat := lastStart[file.worker()]; isRepeat {
			period = min(period, file.Time-last)
		}
		lastStart[file.worker()] = file.Time
	}
	if len(lastStart) == len(files) || period == 0 {
		return nil
	}
	if cycles := splitByOrder(files); cycles != nil {
		return cycles
	}
	return splitByTime(files, period/2)
}

// splitByOrder puts the n-th files of all ranks together, which needs no common clock.
// It returns nil unless all files have a rank, and all ranks equally many files.
func splitByOrder(files []cycleFile) (cycles []cycle) {
	counts := map[int]int{} // by rank
	for _, file := range files {
		position := counts[file.Rank]
		counts[file.Rank]++
		if position == len(cycles) {
			cycles = append(cycles, nil)
		}
		cycles[position] = append(cycles[position], file)
	}
	if counts[UnknownRank] > 0 || len(cycles)*len(counts) != len(files) {
		return nil
	}
	return cycles
}

// splitByTime begins a cycle where a worker comes again, and after each long pause between two starts.
func splitByTime(files []cycleFile, maxPause int64) (cycles []cycle) {
	isInCycle := map[string]bool{}
	for i, file := range files {
		if i == 0 || isInCycle[file.worker()] || file.Time-files[i-1].Time > maxPause {
			cycles = append(cycles, nil)
			clear(isInCycle)
		}
		isInCycle[file.worker()] = true
		cycles[len(cycles)-1] = append(cycles[len(cycles)-1], file)
	}
	return cycles
}

// cycleToOpen returns the number of one of several cycles, with the reason in words that follow it.
func cycleToOpen(cycles []cycle) (number int, why string, _ error) {
	last := len(cycles)
	if text := strings.TrimSpace(os.Getenv(cycleVariable)); text != "" {
		number, err := strconv.Atoi(text)
		if err != nil || number < 1 || number > last {
			return 0, "", fmt.Errorf("has the cycles 1 to %d, but %s is %q", last, cycleVariable, text)
		}
		return number, "", nil
	}
	if cycles[last-1].isCutShort(cycles[last-2]) {
		return last - 1, " (the last seems cut short)", nil
	}
	return last, " (the last)", nil
}

// isCutShort reports whether a cycle has far less than the one before it in the same run.
// A killed job lacks some files, and the profiler writes what it has of a cycle when the loop ends.
func (c cycle) isCutShort(before cycle) bool {
	isSameRun := slices.ContainsFunc(before, func(f cycleFile) bool { return f.worker() == c[0].worker() && f.Process == c[0].Process })
	return isSameRun && (len(c) < len(before) || c.size() < before.size()/2)
}

func (c cycle) size() (bytes int64) {
	for _, file := range c {
		bytes += file.unpackedSize()
	}
	return bytes
}
