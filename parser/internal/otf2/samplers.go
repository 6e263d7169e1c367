package otf2

import "context"

// findSamplers sets IsSampler. APEX defines its sampler as a thread like any
// other, so only a location's events can tell.
func (a *Archive) findSamplers(ctx context.Context) error {
	if len(a.Classes) == 0 {
		return nil
	}
	for i := range a.Locations {
		l := &a.Locations[i]
		l.IsSampler = l.Type != MetricsOnly && a.recordsOnlyMetrics(ctx, l)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// recordsOnlyMetrics reads a location up to its first other event. A file that
// cannot be read gives its error later, when its events are translated.
func (a *Archive) recordsOnlyMetrics(ctx context.Context, l *Location) bool {
	name, _ := a.Files(l)
	events, err := a.open(name, a.eventChunk, minWindow)
	if err != nil {
		return false
	}
	events.isEvents = true
	s := Stream{file: events}
	hasMetrics := false
	for ctx.Err() == nil && s.Next() == nil {
		switch s.Kind {
		case End:
			return hasMetrics
		case Metric:
			hasMetrics = true
		case BufferFlush, MeasurementOnOff:
		default:
			return false
		}
		// A thread is known after a few bytes, but a sampler is read to its end.
		events.windowSize = int(min(minWindow+events.at, maxWindow))
	}
	return false
}
