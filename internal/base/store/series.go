package store

// maxSeriesRecent bounds the memory in which a series recognizes repeated strings.
const maxSeriesRecent = 8 << 20

// A StringSeries takes the strings of one goroutine, such as those of one of many files. It
// numbers them by itself, so that their numbers do not depend on which goroutine came first.
type StringSeries struct {
	builder *Builder
	table   stringTable
}

// NewStringSeries returns an empty series.
func (b *Builder) NewStringSeries() *StringSeries { return &StringSeries{builder: b} }

// Add is like [Builder.AddString], but its numbers hold only within the series.
func (s *StringSeries) Add(text []byte) (int64, error) {
	if number, known := s.table.recent[string(text)]; known {
		return number, nil
	}
	return s.table.add(s.builder, string(text), maxSeriesRecent)
}

// Finish writes the last strings, and frees the memory that adding needs.
func (s *StringSeries) Finish() error {
	err := s.table.write(s.builder)
	s.table = stringTable{count: s.table.count, blocks: s.table.blocks}
	return err
}

// Publish makes the strings of a finished series those of the store. It returns what to add to their numbers.
func (s *StringSeries) Publish() (shift int64, _ error) {
	b := s.builder
	b.stringsMu.Lock()
	defer b.stringsMu.Unlock()
	if err := b.strings.write(b); err != nil {
		return 0, err
	}
	shift = b.strings.count
	for _, block := range s.table.blocks {
		block.Min += shift
		block.Max += shift
		b.strings.blocks = append(b.strings.blocks, block)
	}
	b.strings.count += s.table.count
	s.table = stringTable{}
	return shift, nil
}
