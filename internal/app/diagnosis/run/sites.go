package run

import (
	"encoding/binary"
	"slices"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// sites finds the site of a record. It remembers its answers by the record's
// numbers, so that labels are read and the shared tree is locked only once for each.
type sites struct {
	labels *trace.Labels
	grower *grower
	known  map[string]Site
	key    []byte
}

func newSites(s *source) *sites {
	return &sites{labels: &s.run.Labels, grower: s.grower, known: map[string]Site{}}
}

func (s *sites) startKey(sort byte, numbers ...int64) {
	s.key = append(s.key[:0], sort)
	for _, n := range numbers {
		s.key = binary.AppendVarint(s.key, n)
	}
}

func (s *sites) remember(find func() Site) Site {
	site, known := s.known[string(s.key)]
	if !known {
		site = find()
		s.known[string(s.key)] = site
	}
	return site
}

func (s *sites) ofFunction(base Site, eventType uint32, function, line int64) Site {
	s.startKey('f', int64(base), int64(eventType), function, line)
	return s.remember(func() Site {
		name, _ := functionOf(s.labels, eventType, function)
		if base == 0 && name == s.grower.functions(0)[0] {
			name = ""
		}
		return s.grower.extend(base, frame{name, lineOf(s.labels, eventType+extrae.ToLine, line)})
	})
}

func (s *sites) ofCall(base Site, name string, record []trace.Event) Site {
	return s.ofStack(base, name, record, extrae.Caller, extrae.CallerLine)
}

func (s *sites) ofSample(base Site, record []trace.Event) Site {
	return s.ofStack(base, "", record, extrae.Sample, extrae.SampleLine)
}

// ofStack joins a recorded stack to the functions that the thread is known to be in.
func (s *sites) ofStack(base Site, leaf string, record []trace.Event, functions, lines uint32) Site {
	s.startKey('s', int64(base), int64(len(leaf)))
	s.key = append(s.key, leaf...)
	for i := range record {
		if e := &record[i]; isLevel(e.Type, functions) || isLevel(e.Type, lines) {
			s.key = binary.AppendVarint(binary.LittleEndian.AppendUint32(s.key, e.Type), e.Value)
		}
	}
	return s.remember(func() Site {
		entered, joined := s.grower.functions(base), false
		frames := []frame{{function: leaf}} // from the innermost
		for level := uint32(0); level < stackLevels && !joined; level++ {
			function, _ := valueOf(record, functions+level)
			name, resolved := functionOf(s.labels, functions+level, function)
			if !resolved {
				continue
			}
			line, _ := valueOf(record, lines+level)
			frames[len(frames)-1].line = lineOf(s.labels, lines+level, line)
			if joined = slices.Contains(entered, name); !joined {
				frames = append(frames, frame{function: name})
			}
		}
		if !joined && len(frames) > 1 {
			frames = append(frames, frame{function: Unknown})
		}
		slices.Reverse(frames)
		return s.grower.extend(base, frames...)
	})
}

func (s *sites) between(before, after Site) Site {
	s.startKey('b', int64(before), int64(after))
	return s.remember(func() Site { return s.grower.shared(after, before) })
}
