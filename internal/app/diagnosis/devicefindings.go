package diagnosis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/producer"
)

// deviceFindings has the shares of the GPUs' time that are findings. Waits for a late
// rank and the host's communication are found as those of any other run are.
var deviceFindings = []struct {
	share          devices.Share
	pattern, title string
}{
	{devices.LateLaunch, "gpu-late-launch", "Late launch"},
	{devices.SmallKernels, "gpu-small-kernels", "Small kernels"},
	{devices.Synchronisation, "gpu-synchronisation", "Synchronisation"},
	{devices.OtherStream, "gpu-other-stream", "Waiting for another stream"},
	{devices.Latency, "gpu-latency", "Slow start of launched work"},
	{devices.Communicating, "gpu-communication", "Exposed communication"},
	{devices.Copying, "gpu-copies", "Exposed copies"},
}

// deviceCapacity returns the time of all GPUs.
func (q *inquiry) deviceCapacity() float64 {
	return float64(len(q.Devices)) * float64(max(1, q.deviceSpan.Duration()))
}

func (q *inquiry) deviceLosses() (losses []*loss) {
	if q.devices == nil {
		return nil
	}
	for i, known := range deviceFindings {
		losses = append(losses, &loss{onDevice: &q.lostOnDevices.Of[known.share], deviceFinding: i, own: q.lostOnDevices.Of[known.share].Time})
	}
	return losses
}

// gpusOf names the GPUs of some principals, with the form of "to be".
func (q *inquiry) gpusOf(principals []int) (who, are string) {
	count := 0
	for _, gpu := range q.Devices {
		if slices.Contains(principals, q.Threads[gpu.Streams[0]].Principal) {
			count++
		}
	}
	who, are = "the GPUs", "are"
	if count == 1 {
		who, are = "the GPU", "is"
	}
	if count < len(q.Devices) {
		who += " of " + q.Ranks(principals...)
	}
	return who, are
}

// wordDeviceLoss words a share of the GPUs' time.
func (q *inquiry) wordDeviceLoss(f *Finding, l *loss) {
	known, lost := deviceFindings[l.deviceFinding], l.onDevice
	f.Pattern = known.pattern
	f.Title = known.title
	f.isOnDevice = true
	var worst worstInstances
	for _, leg := range lost.Longest {
		worst.consider(leg.Thread, leg.Span)
	}
	principals, _ := mainThreads(lost.ByThread)
	hot := hotPathOf(q.Analysis, lost.BySite)
	q.locate(f, hot.site, principals, worst)

	who, are := q.gpusOf(principals)
	amount := q.duration(lost.Time)
	if are == "are" {
		amount = "a total of " + amount
	}
	idle := fmt.Sprintf("%s %s idle for %s", who, are, amount)
	switch known.share {
	case devices.LateLaunch:
		f.Text = idle + ", as the host has launched nothing"
		f.Why = q.explainLateLaunch(lost, hot, principals)
	case devices.SmallKernels:
		f.Text = fmt.Sprintf("%s in %s short gaps", idle, humanize.Comma(lost.Count))
		f.Why = q.explainSmallKernels(lost, hot)
	case devices.Synchronisation:
		sync, where := q.mainPlace(lost.BySync)
		q.locate(f, sync, principals, worst)
		f.Text = fmt.Sprintf("%s, as the host waits for earlier work before it launches more%s", idle, where)
		if q.PathOf(hot.site) != q.PathOf(sync) {
			f.Why = q.hostMeanwhile(hot)
		}
	case devices.OtherStream:
		f.Text = idle + ", while work that has been launched follows that of another stream"
	case devices.Latency:
		f.Text = idle + " before work that has been launched starts"
		f.Why = "The trace does not say what holds it up. Another process may be using the GPU, or the trace may lack some work."
	case devices.Communicating:
		f.Text = fmt.Sprintf("%s %s only communicating for %s%s", who, are, amount, q.mainWork(lost.BySite))
		f.Why = q.explainCommunication(lost)
	case devices.Copying:
		f.Text = fmt.Sprintf("%s %s only copying for %s%s", who, are, amount, q.mainWork(lost.BySite))
		f.Why = "No kernel runs meanwhile."
	}
}

// explainLateLaunch tells a gap that may come once in a run from those that come with each step.
func (q *inquiry) explainLateLaunch(lost *devices.Loss, hot hotPath, hosts []int) string {
	why := q.hostMeanwhile(hot)
	if !hot.isSpread && producer.DeviceCallDetail(q.Function(hot.site)) == producer.Launches {
		why += " So the launch itself is slow, as the first of a kernel often is."
	}
	if lost.MostInOneGap > lost.Time/2 {
		why += fmt.Sprintf(" A single gap has %s of that time.", roughly(float64(lost.MostInOneGap)/float64(lost.Time)))
	} else {
		why += spaced(q.whyNotAhead(hosts, lost.Time))
	}
	return strings.TrimSpace(why)
}

// whyNotAhead names the calls in which some hosts wait for their GPUs, if those recur and
// take longer than the GPUs are idle. A host that did not wait could launch in that time.
func (q *inquiry) whyNotAhead(hosts []int, idle int64) string {
	bySite := map[run.Site]int64{}
	count := 0
	for _, host := range hosts {
		for _, w := range q.Within(host, q.deviceSpan) {
			if w.Pattern == run.DeviceWait {
				bySite[w.Site] += w.Clip(q.deviceSpan).Duration()
				count++
			}
		}
	}
	if count <= len(hosts) || total(bySite) < idle {
		return ""
	}
	return fmt.Sprintf("It cannot launch ahead, as it waits %s for the GPU at other times%s.", q.amount(total(bySite), hosts), q.mainWork(bySite))
}

func (q *inquiry) explainSmallKernels(lost *devices.Loss, hot hotPath) string {
	count := max(1, lost.Count)
	why := fmt.Sprintf("A gap lasts %s on average, and the work after it only %s.", q.duration(lost.Time/count), q.duration(lost.NextWork/count))
	isInOwnCode := !q.IsWork(hot.site) && producer.DeviceCallDetail(q.Function(hot.site)) == producer.NoDetail
	if hot.where != "" && isInOwnCode {
		why += fmt.Sprintf(" The gaps arise %s.", hot.where)
	}
	return why + " Fewer and larger kernels, or a graph, may close them. Tracing slows each launch, so they may be shorter without it."
}

func (q *inquiry) hostMeanwhile(hot hotPath) string {
	switch {
	case hot.where == "" && q.IsCapture:
		return "Meanwhile the host is mostly in code that the capture does not name."
	case hot.where == "":
		return ""
	case hot.isSpread:
		return fmt.Sprintf("Meanwhile the host is %s.", hot.where)
	}
	return fmt.Sprintf("Meanwhile the host is mostly %s.", hot.where)
}

func (q *inquiry) mainWork(bySite map[run.Site]int64) string {
	_, where := q.mainPlace(bySite)
	return where
}

func (q *inquiry) explainCommunication(lost *devices.Loss) string {
	switch {
	case q.LacksRanks():
		return "That includes any waiting for the ranks that the capture lacks."
	case lost.Unexplained > lost.Time/10:
		return fmt.Sprintf("%s of it is in calls whose partners were not found, and may be waiting.", capitalize(roughly(float64(lost.Unexplained)/float64(lost.Time))))
	}
	return "No rank in the trace is late then, and no kernel computes."
}

// A delayKind is what a late rank does meanwhile.
type delayKind int

const (
	onHost delayKind = iota
	inKernels
	inCopies
	inCollectives
	betweenWorks
	beforeTrace
)

func (q *inquiry) kindOfDelay(place run.Place) delayKind {
	isWork := q.IsWork(place.Site)
	switch {
	case place.Share == run.Unknown && place.Site == 0:
		return beforeTrace
	case place.Share == run.Waiting, isWork && (place.Share == run.Transfer || place.Share == run.Unknown):
		return inCollectives
	case !isWork:
		return onHost
	case place.Share == run.Useful:
		return inKernels
	case place.Share == run.Device:
		return inCopies
	}
	return betweenWorks
}

// explainLateRank says what delays the late ranks of a run with GPUs or helpers: the host's code, or work on the GPU.
func (q *inquiry) explainLateRank(f *Finding, l *loss, g *waitGroup, culprits []int) {
	costs := map[delayKind]float64{}
	bySite := map[delayKind]map[run.Site]float64{}
	for _, place := range l.slow {
		kind := q.kindOfDelay(place.Place)
		if bySite[kind] == nil {
			bySite[kind] = map[run.Site]float64{}
		}
		costs[kind] += place.cost
		bySite[kind][place.Site] += place.cost
	}
	kinds := descending(costs, cmp.Compare)
	var sentences []string
	if q.alsoWait(culprits, g) {
		sentences = append(sentences, "The late rank differs from time to time.")
	}
	const worthNaming = 0.25
	for i, kind := range kinds {
		share := costs[kind] / total(costs)
		if i > 0 && share < worthNaming {
			break
		}
		clause := q.wordDelay(kind, bySite[kind], l, g)
		if share < nearlyAll {
			clause = fmt.Sprintf("for %s of it, %s", roughly(share), clause)
		}
		sentences = append(sentences, capitalize(clause)+".")
	}
	f.Why = strings.Join(sentences, " ")
	if kinds[0] == onHost || kinds[0] == inKernels {
		site := hotPathOf(q.Analysis, bySite[kinds[0]]).site
		f.CauseCode = new(q.codeOf(q.Sites[site].Region))
	} else {
		f.CauseCode = nil
	}
}

func (q *inquiry) wordDelay(kind delayKind, bySite map[run.Site]float64, l *loss, g *waitGroup) string {
	costs := map[int]float64{}
	times := map[run.Site]int64{}
	for _, place := range l.slow {
		if q.kindOfDelay(place.Place) != kind {
			continue
		}
		times[place.Site] += int64(place.cost) + 1
		for _, thread := range slices.Sorted(maps.Keys(place.byThread)) {
			costs[thread] += place.byThread[thread].all
		}
	}
	culprits, _ := mainThreads(costs)
	who := q.Who(culprits...)
	spends := q.verb(culprits, "spend")
	switch kind {
	case onHost:
		where := spaced(hotPathOf(q.Analysis, bySite).where) + mostAt(q.hotLine(l))
		if g.pattern == run.LateRankOnDevice {
			return fmt.Sprintf("%s %s longer on the host before the launch%s", who, spends, strings.Replace(where, " ", ", ", 1))
		}
		return fmt.Sprintf("%s %s longer%s", who, spends, cmp.Or(where, " on the host"))
	case inKernels:
		return fmt.Sprintf("%s %s longer on the GPU%s", who, q.verb(culprits, "compute"), q.mainKernels(bySite, times))
	case inCopies:
		return fmt.Sprintf("%s %s longer on copies%s", who, spends, q.mainWork(times))
	case inCollectives:
		return fmt.Sprintf("%s %s longer in other communication%s", who, spends, q.mainWork(times))
	case betweenWorks:
		return fmt.Sprintf("launched work takes longer to start on %s", who)
	}
	return fmt.Sprintf("the cause lies before the capture of %s begins, and may be the profiler's own start", who)
}

// mainKernels names the kernel that has most of some time, or else the code that launches most.
func (q *inquiry) mainKernels(bySite map[run.Site]float64, times map[run.Site]int64) string {
	site, where := q.mainPlace(times)
	var same float64
	for other, cost := range bySite {
		if q.Place(other) == q.Place(site) {
			same += cost
		}
	}
	if hot := hotPathOf(q.Analysis, bySite); same < total(bySite)/2 && hot.where != "" {
		return ", in kernels that are launched " + hot.where
	}
	return where
}
