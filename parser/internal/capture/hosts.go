package capture

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/store/paged"
)

// lookBack is the number of recent items that can still be moved to a lane.
const lookBack = 1 << 10

// A hostSweep goes through a file's items in the order of time. It gives each
// slice its lane, and notes what is around each call.
type hostSweep struct {
	file   *File
	recent [lookBack]item // by position, around a ring
	count  int
	around []surroundings // by row
	out    paged.Builder[item]
	losses *losses
}

// The surroundings of a thread are its open slices of some types, on whichever lane.
type surroundings struct {
	operators, ranges, collectives openItems
	callEnd                        int64 // of the last runtime call on the thread itself
}

type openItems []item

// innermost returns the open item that began last, or an empty one.
func (o *openItems) innermost(time int64) *item {
	for ; len(*o) > 0; *o = (*o)[:len(*o)-1] {
		if last := &(*o)[len(*o)-1]; last.end > time {
			return last
		}
	}
	return &noItem
}

var noItem item

func (o *openItems) push(it *item) {
	o.innermost(it.begin)
	*o = append(*o, *it)
}

// sweepHosts turns the sorter of items into their list, and fills that of launches.
func (f *File) sweepHosts(l *losses) {
	s := &hostSweep{file: f, around: make([]surroundings, len(f.rows)), out: paged.NewBuilder[item](f.run.lists), losses: l}
	for i := range s.around {
		s.around[i].callEnd = math.MinInt64
	}
	for it := range outermostFirst(f.sorters.items.Sorted()) {
		if !l.isStray(it.begin) {
			s.add(it)
		}
	}
	for position := max(0, s.count-lookBack); position < s.count; position++ {
		s.settle(&s.recent[position%lookBack])
	}
	f.items = s.out.List()
}

// outermostFirst orders the items that begin at the same time.
func outermostFirst(items iter.Seq[*item]) iter.Seq[*item] {
	const maxTies = 1 << 16 // This bounds the memory. Further ones may end up on lanes.
	return func(yield func(*item) bool) {
		var ties []item
		yieldTies := func() bool {
			if len(ties) > 1 {
				slices.SortStableFunc(ties, compareTies)
			}
			for i := range ties {
				if !yield(&ties[i]) {
					return false
				}
			}
			ties = ties[:0]
			return true
		}
		for it := range items {
			isComplete := len(ties) == maxTies || len(ties) > 0 && ties[0].begin != it.begin
			if isComplete && !yieldTies() {
				return
			}
			ties = append(ties, *it)
		}
		yieldTies()
	}
}

func compareTies(a, b item) int {
	return cmp.Or(compareBools(b.isBriefCall(), a.isBriefCall()), cmp.Compare(b.end, a.end), cmp.Compare(depthOf(&a), depthOf(&b)))
}

// isBriefCall reports whether a call is shorter than the file's clock can tell. It
// came before a call that begins at the same time, and not inside that.
func (i *item) isBriefCall() bool { return i.eventType == extrae.RuntimeCall && i.end == i.begin }

func (s *hostSweep) add(next *item) {
	it := &s.recent[s.count%lookBack]
	if s.count >= lookBack {
		s.settle(it)
	}
	*it = *next
	if it.isSlice() {
		lanes := &s.file.rows[it.row].lanes
		if it.lane == 0 {
			s.makeRoom(it, lanes)
		}
		it.lane = lanes.nest(it, s.count, int(it.lane))
	}
	s.count++
}

// makeRoom moves the slices that one crosses to lanes, if it displaces them all.
func (s *hostSweep) makeRoom(it *item, lanes *lanes) {
	own := lanes.at(0)
	own.closeUntil(it.begin)
	if tooMany := len(own.open) - lookBack; tooMany >= 0 && own.open[tooMany].end < it.end {
		return // The search of so deep a stack would be in vain.
	}
	crossed := own.crossed(it.begin, it.end)
	for _, open := range crossed {
		if open.position <= s.count-lookBack || !displaces(it, &s.recent[open.position%lookBack]) {
			return
		}
	}
	own.open = own.open[:len(own.open)-len(crossed)]
	for _, open := range crossed {
		moved := &s.recent[open.position%lookBack]
		moved.lane = lanes.nest(moved, open.position, 1)
	}
}

// settle passes on an item whose lane is final.
func (s *hostSweep) settle(it *item) {
	if it.lane == droppedLane {
		s.losses.withoutLane++
		return
	}
	f := s.file
	f.rows[it.row].records++
	f.widen(it.begin, it.end)
	if it.isSlice() {
		s.settleSlice(it)
	}
	switch it.kind {
	case counterSample:
		f.noteSample(it)
	case numberedSlice:
		f.names.useAsLabel(it.name, it.eventType, it.value)
	default:
		f.names.use(it.name, it.eventType)
	}
	s.out.Add(*it)
}

func (s *hostSweep) settleSlice(it *item) {
	f := s.file
	around := &s.around[it.row]
	it.state = f.stateOf(it)
	switch {
	case it.eventType == extrae.RuntimeCall && it.lane == 0 && it.begin < around.callEnd:
		it.eventType = extrae.NestedRuntimeCall
		it.state = 0
	case it.eventType == extrae.RuntimeCall && it.lane == 0:
		around.callEnd = it.end
	case it.eventType == extrae.Operator:
		around.operators.push(it)
	case it.eventType == extrae.HostCollective:
		operation := f.operationIn(it.name)
		f.names.use(operation, extrae.CollectiveName)
		f.noteCollective(f.rows[it.row], operation, it.end)
	case it.eventType == extrae.Collective && !strings.HasPrefix(f.names.text(it.name), "MPI_I"): // Those return at once.
		f.noteCollective(f.rows[it.row], f.operationIn(it.name), it.end)
	case isRange(it.eventType):
		around.ranges.push(it)
	}
	if f.isCollectiveRange(it) {
		// ncclGroupEnd does not tell its operation, but a range around it may.
		named := *it
		if f.operationIn(it.name) == 0 {
			named.name = around.collectives.innermost(it.begin).name
		}
		around.collectives.push(&named)
	}
	if it.kind == stepSlice {
		f.rows[it.row].steps++
	}
	if it.kind == plainSlice && it.value != 0 {
		f.sorters.launches.Add(around.launchOf(it))
	}
}

func (around *surroundings) launchOf(call *item) launch {
	collective := around.collectives.innermost(call.begin)
	l := launch{
		correlation: call.value, time: call.begin, row: call.row, lane: uint32(call.lane),
		operator:  around.operators.innermost(call.begin).name,
		inRange:   around.ranges.innermost(call.begin).name,
		operation: collective.name, group: collective.group,
	}
	if collective.kind == sizedSlice {
		l.bytes = collective.value
	}
	return l
}
