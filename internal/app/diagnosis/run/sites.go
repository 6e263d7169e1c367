package run

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// sites finds the site of a record. It remembers its answers by the record's
// numbers, so that labels are read and the shared tree is locked only once for each.
type sites struct {
	labels    *trace.Labels
	builder   *treeBuilder
	meaningOf func(eventType uint32) *producer.Type

	known   map[string]Site
	key     []byte
	between map[stretch]Site
	bases   map[Site]Site // of the sites of samples
	// kinds has the kind of region of each site that this reader has met.
	kinds []RegionKind
}

func newSites(labels *trace.Labels, builder *treeBuilder, meaningOf func(uint32) *producer.Type) *sites {
	return &sites{labels: labels, builder: builder, meaningOf: meaningOf, known: map[string]Site{}, between: map[stretch]Site{}, bases: map[Site]Site{}}
}

// The first byte of a key tells what it is of.
const (
	functionKey = 'f'
	stackKey    = 's'
	workKey     = 'w'
)

func (s *sites) startKey(kind byte, numbers ...int64) {
	s.key = append(s.key[:0], kind)
	for _, n := range numbers {
		s.key = binary.AppendVarint(s.key, n)
	}
}

// remember returns the site of the key, and has find add it to the tree the first time.
func (s *sites) remember(find func() Site) Site {
	site, known := s.known[string(s.key)]
	if !known {
		site = s.locked(find)
		s.known[string(s.key)] = site
	}
	return site
}

func (s *sites) locked(find func() Site) Site {
	s.builder.mu.Lock()
	defer s.builder.mu.Unlock()
	site := find()
	tree := s.builder.tree
	s.builder.full.Store(len(tree.Sites) >= maxSites)
	for _, node := range tree.Sites[len(s.kinds):] {
		s.kinds = append(s.kinds, tree.Regions[node.Region].Kind)
	}
	return site
}

// kindAt returns the kind of the region of a site.
func (s *sites) kindAt(site Site) RegionKind {
	if int(site) >= len(s.kinds) {
		s.locked(func() Site { return site })
	}
	return s.kinds[site]
}

var kindOfFunction = map[producer.Detail]RegionKind{
	producer.UserFunction:   FunctionRegion,
	producer.ThreadFunction: FunctionRegion,
	producer.Operator:       OperatorRegion,
	producer.RegionFunction: ParallelRegion,
	producer.OpenMPTask:     TaskRegion,
	producer.RuntimeTask:    TaskRegion,
}

func (s *sites) ofFunction(base Site, function trace.Slice, meaning *producer.Type, lineValue int64) Site {
	s.startKey(functionKey, int64(base), int64(function.Type), function.Value, lineValue)
	if s.builder.isFull() {
		return cmp.Or(s.known[string(s.key)], base)
	}
	return s.remember(func() Site {
		name, _ := producer.FunctionName(s.labels, function.Type, function.Value)
		line := producer.SourceLine(s.labels, meaning.LineType, lineValue)
		if meaning.LineType == 0 || lineValue == 0 {
			name, line = producer.CutPythonFrame(name)
		}
		if base == 0 && name == s.builder.tree.Paths[0].Function {
			return s.builder.extend(base, stackFrame{line: line})
		}
		site := s.builder.extend(base, stackFrame{function: name, line: line})
		return s.builder.inRegion(site, Region{Kind: kindOfFunction[meaning.Detail], Name: ShortName(name), Begin: line})
	})
}

// ofWork returns the site of a kernel or a copy, below that of its launch.
func (s *sites) ofWork(launch Site, w *work) Site {
	s.startKey(workKey, int64(launch), int64(w.eventType), w.value, int64(w.activity))
	if s.builder.isFull() {
		return cmp.Or(s.known[string(s.key)], launch)
	}
	return s.remember(func() Site {
		name := w.name(s.labels)
		site := s.builder.extend(launch, stackFrame{function: name})
		return s.builder.inRegion(site, Region{Kind: KernelRegion, Name: ShortName(name)})
	})
}

// ofStack joins a recorded stack, of callers or of a sample, to the functions that the thread is known to be in.
func (s *sites) ofStack(base Site, leaf string, arguments []trace.Event, levels producer.Detail) Site {
	s.startKey(stackKey, int64(base), int64(len(leaf)))
	s.key = append(s.key, leaf...)
	for i := range arguments {
		if e := &arguments[i]; s.meaningOf(e.Type).Detail == levels {
			s.key = binary.LittleEndian.AppendUint32(s.key, e.Type)
			s.key = binary.AppendVarint(s.key, e.Value)
		}
	}
	if site, known := s.known[string(s.key)]; known {
		return site
	}
	if s.builder.isFull() && len(arguments) > 0 {
		return s.ofStack(base, leaf, nil, levels)
	}
	callers := s.recordedFrames(arguments, levels) // This reads labels, which needs no lock.
	return s.remember(func() Site {
		frames := []stackFrame{{function: leaf}} // from the innermost
		joined := false
		for _, caller := range callers {
			if len(frames) == 1 && isWrapperOf(caller.function, leaf) {
				continue
			}
			frames[len(frames)-1].line = caller.line
			joined = s.builder.tree.isInside(base, caller.function)
			if joined {
				break
			}
			frames = append(frames, stackFrame{function: caller.function})
		}
		if !joined && len(frames) > 1 {
			frames = append(frames, stackFrame{function: Missing})
		}
		slices.Reverse(frames)
		site := s.builder.extend(base, frames...)
		if levels == producer.SampleLevel && site != base {
			site = s.builder.asSampled(site)
		}
		return site
	})
}

// recordedFrames returns the functions of a stack that the tracer could name,
// from the innermost, each with the line that it has reached.
func (s *sites) recordedFrames(arguments []trace.Event, levels producer.Detail) []stackFrame {
	events := slices.DeleteFunc(slices.Clone(arguments), func(e trace.Event) bool {
		meaning := s.meaningOf(e.Type)
		return meaning.Detail != levels || meaning.Role == trace.RoleSourceLine
	})
	slices.SortStableFunc(events, func(a, b trace.Event) int { return s.meaningOf(a.Type).Level - s.meaningOf(b.Type).Level })
	events = slices.CompactFunc(events, func(a, b trace.Event) bool { return a.Type == b.Type })
	var frames []stackFrame
	for _, e := range events {
		name, resolved := producer.FunctionName(s.labels, e.Type, e.Value)
		if !resolved {
			continue
		}
		lineType := s.meaningOf(e.Type).LineType
		line, _ := valueOf(arguments, lineType)
		frames = append(frames, stackFrame{function: name, line: producer.SourceLine(s.labels, lineType, line)})
	}
	return frames
}

// isWrapperOf reports whether a function is the tracer's own stand-in for an MPI
// call, such as MPI_Test, mpi_test_ or MPI_Test_C_Wrapper.
func isWrapperOf(function, call string) bool {
	function = strings.TrimPrefix(strings.ToLower(function), "p")
	rest, found := strings.CutPrefix(function, strings.ToLower(call))
	return call != "" && found && (strings.Trim(rest, "_") == "" || strings.HasSuffix(rest, "wrapper"))
}
