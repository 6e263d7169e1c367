package semantic

// These are the streams that do more to a row than map its values.

// joinBursts merges neighbours of equal value.
func joinBursts(r *run, _ *setting, in stream) stream {
	row := read(in)
	return &stepper{run: r, step: func() Burst {
		joined := *row.burst()
		row.advance()
		for joined.End < r.trace.End && row.burst().Value == joined.Value {
			joined.End = row.burst().End
			row.advance()
		}
		return joined
	}}
}

// timer starts a clock at a run of non-zero bursts and splits the burst in
// which it runs out. The remainder has the value 0, and no place, as no record
// opens it.
func timer(r *run, s *setting, in stream) stream {
	row := read(in)
	limit := int64(max(0, min(s.first, float64(r.trace.End)+1)))
	var elapsed int64
	var remainder *Burst
	return &stepper{run: r, step: func() (b Burst) {
		if remainder != nil {
			b = *remainder
			remainder = nil
			return b
		}
		b = *row.burst()
		row.advance()
		left := limit - elapsed
		elapsed += b.End - b.Begin
		switch {
		case b.Value == 0 || elapsed == limit && b.Begin > 0:
			elapsed = 0
		case elapsed > limit:
			remainder = &Burst{Begin: b.Begin + left, End: b.End, cpu: b.cpu}
			b.End = remainder.Begin
			elapsed = 0
		}
		return b
	}}
}

// shifted gives each burst the value of the one that many bursts later.
func shifted(by int, in plan) plan {
	if by == 0 {
		return in
	}
	return fromStart(true, func(r *run, row int, from int64) stream {
		bursts := read(in(r, row, from))
		ring := make([]Burst, max(by, -by))
		if by > 0 {
			for i := range ring {
				ring[i] = *bursts.burst()
				bursts.advance()
			}
		}
		at := 0
		return &stepper{run: r, step: func() Burst {
			earlier, later := ring[at], *bursts.burst()
			ring[at] = later
			at = (at + 1) % len(ring)
			bursts.advance()
			if by > 0 {
				earlier.Value = later.Value
				return earlier
			}
			later.Value = earlier.Value
			return later
		}}
	})
}
