package store

import "slices"

// Join returns one store with the records of some parts, as if one builder had been
// given them in that order. It takes the parts over.
// They must have the same threads, and no strings.
func Join(parts []*Store) (*Store, error) {
	s := &Store{parts: parts}
	for _, p := range parts {
		s.End = max(s.End, p.End)
		s.Counts.add(p.Counts)
		s.catalog.Types = append(s.catalog.Types, p.catalog.Types...)
	}
	slices.Sort(s.catalog.Types)
	s.catalog.Types = slices.Compact(s.catalog.Types)
	if len(s.catalog.Types) > maxTypes {
		return nil, errTooManyTypes
	}
	s.setThreads(parts[0].Threads(), s.joinThread)
	for _, p := range parts {
		p.threads = nil // Only the joined threads are worth their memory.
	}
	return s, nil
}

func (s *Store) joinThread(thread int) *Thread {
	joined := new(Thread)
	for i, p := range s.parts {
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
