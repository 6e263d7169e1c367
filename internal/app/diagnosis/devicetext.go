package diagnosis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
)

// Titles of the parts of a report that are about GPUs.
const (
	DeviceTimeTitle = "Time of the GPUs"
	DevicesTitle    = "Each GPU"
)

// DeviceShares returns those of the GPUs' time that are worth reading, with the reasons below the idle time. It is empty without GPUs.
func (r *Report) DeviceShares() []Factor {
	if r.Devices == nil {
		return nil
	}
	const minShare = 0.0005
	time := &r.Devices.Time
	var busy, idle, notTraced []Factor
	for share := range devices.NumShares {
		line := Factor{Name: share.String(), Text: Percentage(&time[share]), Value: &time[share], OfDevices: true}
		switch {
		case share != devices.Computing && time[share] < minShare:
		case share == devices.NotTraced:
			notTraced = append(notTraced, line)
		case share.IsIdle():
			line.Depth = 1
			idle = append(idle, line)
		default:
			busy = append(busy, line)
		}
	}
	slices.SortStableFunc(idle, func(a, b Factor) int { return cmp.Compare(*b.Value, *a.Value) })
	allIdle := time.Idle()
	idleLine := Factor{Name: "Idle", Text: Percentage(&allIdle), Value: &allIdle, OfDevices: true}
	return slices.Concat(busy, []Factor{idleLine}, idle, notTraced)
}

// DeviceLines returns a table of the GPUs under its header. Of many, it has those that compute the least and the most. It is empty without GPUs.
func (r *Report) DeviceLines() [][]string {
	const maxLines = 8
	if r.Devices == nil {
		return nil
	}
	uses := slices.Clone(r.Devices.ByDevice)
	left := len(uses) - maxLines
	if left > 0 {
		slices.SortStableFunc(uses, func(a, b devices.Use) int { return cmp.Compare(a.Compute, b.Compute) })
		uses = slices.Delete(uses, maxLines/2, maxLines/2+left)
	}
	lines := [][]string{{"", "Computing", "Communicating", "of it waiting", "Both at once", "Copying", "Idle"}}
	for i, use := range uses {
		if left > 0 && i == maxLines/2 {
			lines = append(lines, []string{fmt.Sprintf("%d in between", left), "", "", "", "", "", ""})
		}
		line := []string{fmt.Sprintf("Rank %d, GPU %d", use.Rank, use.Device)}
		for _, nanoseconds := range []int64{use.Compute, use.Communication, use.Waiting, use.Overlap, use.Copy, use.Idle} {
			line = append(line, secondsOrDash(float64(nanoseconds)/1e9))
		}
		lines = append(lines, line)
	}
	return lines
}

func secondsOrDash(s float64) string {
	if s == 0 {
		return "-"
	}
	return seconds(s)
}
