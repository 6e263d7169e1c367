package translate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/trace"
)

// maxCounters keeps each kind of value within its range of event types.
const maxCounters = 1 << 16

// presets has PAPI's preset counters in the order of their codes, by which Extrae numbers them.
var presets = strings.Fields(`L1_DCM L1_ICM L2_DCM L2_ICM L3_DCM L3_ICM L1_TCM L2_TCM L3_TCM CA_SNP
	CA_SHR CA_CLN CA_INV CA_ITV L3_LDM L3_STM BRU_IDL FXU_IDL FPU_IDL LSU_IDL
	TLB_DM TLB_IM TLB_TL L1_LDM L1_STM L2_LDM L2_STM BTAC_M PRF_DM L3_DCH
	TLB_SD CSR_FAL CSR_SUC CSR_TOT MEM_SCY MEM_RCY MEM_WCY STL_ICY FUL_ICY STL_CCY
	FUL_CCY HW_INT BR_UCN BR_CN BR_TKN BR_NTK BR_MSP BR_PRC FMA_INS TOT_IIS
	TOT_INS INT_INS FP_INS LD_INS SR_INS BR_INS VEC_INS RES_STL FP_STAL TOT_CYC
	LST_INS SYC_INS L1_DCH L2_DCH L1_DCA L2_DCA L3_DCA L1_DCR L2_DCR L3_DCR
	L1_DCW L2_DCW L3_DCW L1_ICH L2_ICH L3_ICH L1_ICA L2_ICA L3_ICA L1_ICR
	L2_ICR L3_ICR L1_ICW L2_ICW L3_ICW L1_TCH L2_TCH L3_TCH L1_TCA L2_TCA
	L3_TCA L1_TCR L2_TCR L3_TCR L1_TCW L2_TCW L3_TCW FML_INS FAD_INS FDV_INS
	FSQ_INS FNV_INS FP_OPS SP_OPS DP_OPS VEC_SP VEC_DP REF_CYC`)

// A counter says how the values of a metric's member become events.
type counter struct {
	eventType int64
	form      counterForm
	isDouble  bool
	factor    float64
}

// A counterForm says which interval a sample describes. In Paraver, a level
// holds from its event to the next, and an amount covers the time since the event before.
type counterForm int

const (
	levelFromNow    counterForm = iota // The sample is written as it is.
	levelUntilNow                      // The sample is written at the time of the sample before.
	amountUntilNow                     // The sample is written as it is.
	amountFromNow                      // The sample is written at the time of the next sample.
	amountFromStart                    // The difference from the sample before is written.
)

func formOf(mode otf2.Mode) counterForm {
	timing := mode.Timing()
	switch {
	case mode.IsAbsolute() && (timing == otf2.SinceLast || timing == otf2.SinceStart):
		return levelUntilNow
	case mode.IsAbsolute():
		return levelFromNow
	case timing == otf2.UntilNext:
		return amountFromNow
	case timing == otf2.SinceStart, timing == otf2.AtPoint && mode.IsAccumulated():
		return amountFromStart
	}
	return amountUntilNow
}

// value returns a sample as a whole number.
func (c *counter) value(bits uint64) int64 {
	if !c.isDouble && c.factor == 1 {
		return int64(bits)
	}
	v := float64(int64(bits))
	if c.isDouble {
		v = math.Float64frombits(bits)
	}
	v *= c.factor
	if math.IsNaN(v) {
		return 0
	}
	const limit = 1 << 62
	return int64(math.Round(max(-limit, min(v, limit))))
}

// A counterKey identifies a counter. The instance tells apart the counters of a member
// that one process records several times, as for each of its devices.
type counterKey struct {
	member   otf2.Member
	instance int
}

// addCounters gives an event type to each instance of each member.
func (p *Plan) addCounters() error {
	a := p.archive
	p.counters = map[uint32][]*counter{}
	made := map[counterKey]*counter{}
	for _, class := range slices.Sorted(maps.Keys(a.Classes)) {
		counters, err := p.countersOf(class, 0, made)
		if err != nil {
			return err
		}
		p.counters[class] = counters
	}
	type recording struct {
		task  int
		class uint32
	}
	instances := map[recording]int{}
	for _, id := range slices.Sorted(maps.Keys(a.Instances)) {
		defined := a.Instances[id]
		key := recording{task: p.places[p.placeIndex[defined.Recorder]].task, class: defined.Class}
		counters, err := p.countersOf(defined.Class, instances[key], made)
		if err != nil {
			return err
		}
		p.counters[id] = counters
		instances[key]++
	}
	return nil
}

// countersOf returns a counter for each member of a class, and adds the new ones to made.
func (p *Plan) countersOf(class uint32, instance int, made map[counterKey]*counter) ([]*counter, error) {
	var counters []*counter
	for _, id := range p.archive.Classes[class] {
		member, defined := p.archive.Members[id]
		if !defined {
			return nil, fmt.Errorf("metric %d has the member %d, which is not defined", class, id)
		}
		key := counterKey{member: member, instance: instance}
		if made[key] == nil {
			made[key] = p.newCounter(key, int64(len(made)))
		}
		if len(made) > maxCounters {
			return nil, fmt.Errorf("it defines more than %d metrics", maxCounters)
		}
		counters = append(counters, made[key])
	}
	return counters, nil
}

// newCounter makes the counter with a number, and labels its event type.
func (p *Plan) newCounter(key counterKey, number int64) *counter {
	m := key.member
	c := &counter{form: formOf(m.Mode), isDouble: m.Type == otf2.Double}
	preset := presetCode(p.archive.Strings[m.Name])
	switch {
	case m.Mode.IsAbsolute():
		c.eventType = extrae.FirstReading + number
	case preset >= 0 && key.instance == 0:
		c.eventType = extrae.FirstPreset + int64(preset)
	default:
		c.eventType = extrae.FirstIncrement + number
	}
	labels := trace.EventType{Label: p.counterLabel(key)}
	c.factor, labels.Precision = scaleOf(m)
	p.Info.Labels.Types[uint32(c.eventType)] = labels
	return c
}

// presetCode returns the code of one of PAPI's presets, or -1.
func presetCode(name string) int {
	preset, isPAPI := strings.CutPrefix(name, "PAPI_")
	if !isPAPI {
		return -1
	}
	return slices.Index(presets, preset)
}

// scaleOf returns the factor that makes a member's values whole numbers, and how
// many digits of the scaled values are decimals.
func scaleOf(m otf2.Member) (factor float64, decimals int) {
	const maxExponent, fractionDigits = 60, 6
	exponent := int(max(-maxExponent, min(m.Exponent, maxExponent)))
	switch {
	case m.Decimal && exponent < 0:
		factor = 1
		decimals = -exponent
	case m.Decimal:
		factor = math.Pow10(exponent)
	default:
		factor = math.Ldexp(1, exponent)
	}
	if m.Type == otf2.Double || factor < 1 {
		factor *= math.Pow10(fractionDigits)
		decimals += fractionDigits
	}
	return factor, decimals
}

func (p *Plan) counterLabel(key counterKey) string {
	texts := p.archive.Strings
	label := texts[key.member.Name]
	if description := texts[key.member.Description]; description != "" && description != label {
		label += fmt.Sprintf(" [%.120s]", description)
	}
	if unit := texts[key.member.Unit]; unit != "" && unit != "#" {
		label += fmt.Sprintf(" in %.32s", unit)
	}
	if key.instance > 0 {
		label += fmt.Sprint(" #", key.instance+1)
	}
	return label
}

func (p *Plan) addParameters() {
	p.parameters = map[uint32]int64{}
	ids := slices.Sorted(maps.Keys(p.archive.Parameters))
	for i, id := range ids[:min(len(ids), maxCounters)] {
		eventType := extrae.FirstParameter + uint32(i)
		p.parameters[id] = int64(eventType)
		p.Info.Labels.Types[eventType] = trace.EventType{Label: p.archive.Strings[p.archive.Parameters[id]]}
	}
}

// A sample is a counter's value at a time.
type sample struct{ time, value int64 }

// applyMetric writes the values of a metric event.
func (l *location) applyMetric(time int64) error {
	counters := l.counters[l.ID]
	if len(counters) != len(l.Values) {
		return l.Damaged("metric %d has %d values, and %d are defined", l.ID, len(l.Values), len(counters))
	}
	for i, c := range counters {
		l.writeSample(c, sample{time: time, value: c.value(l.Values[i])})
	}
	return nil
}

func (l *location) writeSample(c *counter, now sample) {
	if c.form == levelFromNow || c.form == amountUntilNow {
		l.AddEvent(now.time, c.eventType, now.value)
		return
	}
	if l.samples == nil {
		l.samples = map[*counter]sample{}
	}
	last, seen := l.samples[c]
	l.samples[c] = now
	switch c.form {
	case levelUntilNow:
		if !seen && !l.onlyMetrics {
			last.time = l.start
		}
		l.AddEvent(last.time, c.eventType, now.value)
	case amountFromNow:
		l.AddEvent(now.time, c.eventType, last.value)
	case amountFromStart:
		if !seen {
			last = now // Nothing says since when the counter has run.
		}
		l.AddEvent(now.time, c.eventType, now.value-last.value)
	}
}

// finishCounters ends the intervals that the location's last samples leave open.
func (l *location) finishCounters(end int64) {
	byType := func(a, b *counter) int { return cmp.Compare(a.eventType, b.eventType) }
	for _, c := range slices.SortedFunc(maps.Keys(l.samples), byType) {
		last := l.samples[c]
		switch {
		case c.form == levelUntilNow:
			l.AddEvent(last.time, c.eventType, 0) // No sample describes the time after the last.
		case c.form == amountFromNow && last.time < end:
			l.AddEvent(end, c.eventType, last.value)
		}
	}
}
