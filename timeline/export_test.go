package timeline

import "github.com/prvlens/prvlens/semantic"

// Blurred returns the source that a draft reads, for cells of some length.
func (s *Summary) Blurred(cell int64) semantic.Source { return s.rows.Draft(cell) }
