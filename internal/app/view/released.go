package view

import (
	"maps"
	"math"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// UpgradeValue returns what a value that a user named, coloured or highlighted
// is in the view. The first release told event types apart by adding type/2^32
// to the number, and its cfgs and sessions hold such sums.
func (v *View) UpgradeValue(info *trace.Info, saved float64) float64 {
	number := math.Floor(saved)
	drawn := v.Drawn(info)
	if number == saved || drawn.Encoding != semantic.Codes {
		return saved
	}
	eventType := uint32((saved - number) * (1 << 32))
	labels, known := info.Labels.Types[eventType]
	if !known {
		return saved
	}
	value := semantic.EventValue{Number: int64(number), Name: labels.Values[int64(number)]}
	if ownName, _ := semantic.NewLabeler(drawn, info).Name(number); ownName == value.Name {
		return number
	}
	return value.Code()
}

// upgradeKeys returns a map with [View.UpgradeValue] applied to its keys.
func upgradeKeys[T any](v *View, info *trace.Info, byValue map[float64]T) map[float64]T {
	upgraded := maps.Clone(byValue)
	for saved, item := range byValue {
		delete(upgraded, saved)
		upgraded[v.UpgradeValue(info, saved)] = item
	}
	return upgraded
}
