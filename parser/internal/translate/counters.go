package translate

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/trace"
)

// The first event type of each kind of value.
const (
	presetType    = 42000000 // PAPI's presets, as increments
	incrementType = 42001000
	absoluteType  = 43001000
	parameterType = 44001000

	mostCounters = 1 << 16
)

// presets has PAPI's in the order of their codes, by which Extrae numbers them.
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
	eventType  int64
	isDouble   bool
	factor     float64
	sinceStart bool // so its events are differences
}

// value returns a reading as a whole number.
func (c *counter) value(bits uint64) int64 {
	if !c.isDouble && c.factor == 1 {
		return int64(bits)
	}
	v := float64(int64(bits))
	if c.isDouble {
		v = math.Float64frombits(bits)
	}
	if v *= c.factor; math.IsNaN(v) {
		return 0
	}
	return int64(math.Round(max(-1<<62, min(v, 1<<62))))
}

// addCounters gives a type to each member, and another for each further
// instance of it that one process records, as for each of its devices.
func (p *Plan) addCounters() error {
	type key struct {
		otf2.Member
		nth int
	}
	a, made := p.archive, map[key]*counter{}
	p.counters = map[uint32][]*counter{}
	add := func(id, class uint32, nth int) error {
		for _, member := range a.Classes[class] {
			m, defined := a.Members[member]
			if !defined {
				return fmt.Errorf("metric %d has the member %d, which is not defined", class, member)
			}
			k := key{m, nth}
			if made[k] == nil {
				made[k] = p.newCounter(m, nth, int64(len(made)))
			}
			if p.counters[id] = append(p.counters[id], made[k]); len(made) > mostCounters {
				return fmt.Errorf("it defines more than %d metrics", mostCounters)
			}
		}
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(a.Classes)) {
		if err := add(id, id, 0); err != nil {
			return err
		}
	}
	recorded := map[[2]int]int{}
	for _, id := range slices.Sorted(maps.Keys(a.Instances)) {
		class := a.Instances[id].Class
		by := [2]int{p.taskOf[a.Instances[id].Recorder], int(class)}
		if err := add(id, class, recorded[by]); err != nil {
			return err
		}
		recorded[by]++
	}
	return nil
}

func (p *Plan) newCounter(m otf2.Member, nth int, number int64) *counter {
	const double, sinceStart, sinceLast, relative = 10, 0x00, 0x20, 0x02
	texts := p.archive.Strings
	c := &counter{eventType: absoluteType + number, isDouble: m.Type == double, factor: 1, sinceStart: m.Mode == sinceStart}
	t := trace.EventType{Label: texts[m.Name]}
	if c.sinceStart || m.Mode == sinceLast || m.Mode == sinceLast|relative {
		c.eventType = incrementType + number
		if name, isPAPI := strings.CutPrefix(t.Label, "PAPI_"); isPAPI && nth == 0 && slices.Contains(presets, name) {
			c.eventType = presetType + int64(slices.Index(presets, name))
		}
	}
	switch exponent := max(-60, min(m.Exponent, 60)); {
	case m.Decimal && exponent < 0:
		t.Precision = int(-exponent)
	case m.Decimal:
		c.factor = math.Pow10(int(exponent))
	default:
		c.factor = math.Ldexp(1, int(exponent))
	}
	if c.isDouble || c.factor < 1 {
		c.factor, t.Precision = c.factor*1e6, t.Precision+6
	}
	if description := texts[m.Description]; description != "" && description != t.Label {
		t.Label += fmt.Sprintf(" [%.120s]", description)
	}
	if unit := texts[m.Unit]; unit != "" && unit != "#" {
		t.Label += fmt.Sprintf(" in %.32s", unit)
	}
	if nth > 0 {
		t.Label += fmt.Sprint(" #", nth+1)
	}
	p.Info.Labels.Types[uint32(c.eventType)] = t
	return c
}

func (p *Plan) addParameters() {
	p.parameters = map[uint32]int64{}
	ids := slices.Sorted(maps.Keys(p.archive.Parameters))
	for i, id := range ids[:min(len(ids), mostCounters)] {
		p.parameters[id] = parameterType + int64(i)
		p.Info.Labels.Types[parameterType+uint32(i)] = trace.EventType{Label: p.archive.Strings[p.archive.Parameters[id]]}
	}
}

// measure writes the values of a metric event.
func (l *location) measure(time int64) error {
	counters := l.counters[l.ID]
	if len(counters) != len(l.Values) {
		return l.Damaged("metric %d has %d values, and %d are defined", l.ID, len(l.Values), len(counters))
	}
	for i, c := range counters {
		value := c.value(l.Values[i])
		if c.sinceStart {
			last, seen := l.readings[c]
			if l.readings == nil {
				l.readings = map[*counter]int64{}
			}
			if l.readings[c] = value; !seen {
				last = value // nothing says since when it has counted
			}
			value -= last
		}
		l.event(time, c.eventType, value)
	}
	return nil
}
