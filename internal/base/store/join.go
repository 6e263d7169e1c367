package store

import "slices"

// Join returns one store with the records of some parts, as if one builder had been
// given them in that order. It takes the parts over.
// A part has all threads, or none. Its strings follow those of the parts before it.
func Join(parts []*Store) (*Store, error) {
	s := &Store{parts: parts}
	threads := 0
	for i, p := range parts {
		threads = max(threads, p.Threads())
		s.appendStrings(p.strings, i)
		s.End = max(s.End, p.End)
		s.Counts.add(p.Counts)
		s.catalog.Types = append(s.catalog.Types, p.catalog.Types...)
	}
	slices.Sort(s.catalog.Types)
	s.catalog.Types = slices.Compact(s.catalog.Types)
	if len(s.catalog.Types) > maxTypes {
		return nil, errTooManyTypes
	}
	s.setThreads(threads, s.joinThread)
	for _, p := range parts {
		if p.Threads() == 0 {
			p.lookUp = nil
		}
		p.threads = nil // Only the joined threads are worth their memory.
	}
	return s, nil
}

func (s *Store) appendStrings(blocks []Block, part int) {
	var before int64
	if len(s.strings) > 0 {
		before = s.strings[len(s.strings)-1].Max
	}
	for _, b := range blocks {
		b.part = uint32(part)
		b.Min += before
		b.Max += before
		s.strings = append(s.strings, b)
	}
}

func (s *Store) joinThread(thread int) *Thread {
	joined := new(Thread)
	for i, p := range s.parts {
		if p.lookUp == nil {
			continue
		}
		t := p.lookUp(thread)
		joined.States = appendFromPart(joined.States, t.States, i, joined.records)
		joined.Events = appendFromPart(joined.Events, t.Events, i, joined.records)
		joined.Messages = appendFromPart(joined.Messages, t.Messages, i, joined.records)
		joined.CPUs = append(joined.CPUs, t.CPUs...)
		joined.addPart(t)
	}
	joined.States = byMin(joined.States)
	joined.Events = byMin(joined.Events)
	joined.Messages = byMin(joined.Messages)
	slices.Sort(joined.CPUs)
	joined.CPUs = slices.Compact(joined.CPUs)
	return joined
}

func appendFromPart(dst, blocks []Block, part int, firstOrder uint32) []Block {
	for _, b := range blocks {
		b.part = uint32(part)
		b.firstOrder = firstOrder
		dst = append(dst, b)
	}
	return dst
}

// holder returns the store whose file and catalog a block belongs to.
func (s *Store) holder(b Block) *Store {
	if s.parts == nil {
		return s
	}
	return s.parts[b.part]
}
