// Package cubex reads the Cube 4 profiles of Score-P and Scalasca.
//
// A .cubex file is a tar archive: anchor.xml has the trees of metrics, calls and
// locations, and each metric has a matrix of values by call and location. A
// stored value may include those below it in two of the trees, so each matrix
// is made exclusive along both before it becomes cells of a profile.
//
// Either byte order, compression, and the wrong tar checksums of CubeW 4.8 are
// accepted. So are the aliases of types, such as INT and CHAR, and the older tags
// machine, node, process and thread.
package cubex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
)

// A File is what a .cubex file holds.
type File struct {
	Profile *profile.Profile
	// Ranks counts the processes, and Threads the CPU threads of all of them.
	// Locations of metrics and of accelerators are neither.
	Ranks, Threads int
	// HostThreads lists the CPU threads in the order of their ranks.
	HostThreads []Thread
	// NotComputing names the regions in which a host thread does no useful work.
	NotComputing []string
	// RankNode has the node of each rank.
	RankNode []string
	// Notes say what was left out, and why.
	Notes []string
}

// A Thread is a CPU thread of a profile.
type Thread struct {
	Leaf int // Leaf is the thread's position among the leaves of the system tree.
	Rank int // Rank is an index into [File.RankNode].
}

// Is reports whether a path names a Cube profile.
func Is(path string) bool { return strings.EqualFold(filepath.Ext(path), ".cubex") }

// Read reads a whole profile.
func Read(ctx context.Context, path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if stat.IsDir() {
		return nil, fmt.Errorf("%s: is a folder; name the .cubex file in it", path)
	}
	f, err := read(ctx, file, stat.Size())
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s: %w", path, err))
	}
	return f, nil
}

func read(ctx context.Context, file io.ReaderAt, size int64) (*File, error) {
	members, err := listMembers(file, size)
	if err != nil {
		return nil, err
	}
	if members[anchorName] == nil {
		return nil, errors.New("not a Cube 4 profile: the archive has no " + anchorName)
	}
	a, err := readAnchor(ctx, members[anchorName])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", anchorName, err)
	}
	f := &File{Profile: new(profile.Profile)}
	calls, err := newCalls(a)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", anchorName, err)
	}
	f.Profile.Trees[profile.Calls] = calls.tree
	f.NotComputing = calls.notComputing()
	if len(calls.taskStubs) > 0 {
		f.Notes = append(f.Notes, taskNote)
	}
	columns, err := f.addSystem(a.System)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", anchorName, err)
	}
	b := &builder{File: f, values: values{members: members, calls: calls, locations: len(columns)}, columns: columns}
	if err := b.build(ctx, a.Metrics); err != nil {
		return nil, err
	}
	return f, nil
}
