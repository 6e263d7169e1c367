// Package producer knows what the tools that write traces mean by their
// numbers, labels and row names. Each tool has a table of rules, in a file of
// its name. The rest of prvlens asks for roles, and knows no numbers.
//
// Meaning follows from a trace's description alone, so a trace keeps it when it
// is cut or converted.
package producer

import (
	"regexp"
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// A Type is the meaning of an event type.
type Type struct {
	Role    trace.Role
	Detail  Detail
	Nesting trace.Nesting

	// Values gives the details of a type whose values stand for different constructs.
	Values map[int64]Detail
	// Level is that of a caller or a sample, or of its line, from 0 for the innermost.
	Level int
	// LineType is the event type that has the source line of a function, or 0.
	LineType uint32
}

// DetailOf returns the detail of one value of the type.
func (t *Type) DetailOf(value int64) Detail {
	if t.Values != nil {
		return t.Values[value]
	}
	return t.Detail
}

// A rule gives the meaning of an event type, or of a range of them.
type rule struct {
	first, last uint32 // last is 0 for a single type
	anyNumber   bool

	// A rule with a label holds only if the type's label matches. One with
	// unless does not hold if it matches.
	label, unless *regexp.Regexp

	means Type
}

// rules has all tables. The first rule that holds decides.
var rules = slices.Concat(recorderRules, captureRules, nsys2prvRules, extraeRules, compssRules, ovniRules, tareadorRules, clusteringRules, userRules)

// clusteringRules covers BSC's clustering suite, which adds its result to a trace.
var clusteringRules = []rule{
	{first: 90000001, label: regexp.MustCompile(`(?i)^(cluster id)?$`), means: Type{Role: trace.RoleCluster, Nesting: trace.Replacing}},
}

// userRules has the events that programmers add by themselves.
var userRules = []rule{
	{
		anyNumber: true,
		label:     regexp.MustCompile(`(?i)^(main |outer )?(loop )?(iteration|time[ _-]?step|step)s?([ _](number|counter|count|index|id))?$`),
		means:     Type{Role: trace.RoleIteration, Nesting: trace.Instant},
	},
}

func (r *rule) holds(eventType uint32, label string) bool {
	switch {
	case !r.anyNumber && (eventType < r.first || eventType > max(r.first, r.last)):
		return false
	case r.label != nil && !r.label.MatchString(label):
		return false
	}
	return r.unless == nil || !r.unless.MatchString(label)
}

// Lookup returns the meaning of an event type in a trace. Its role is
// [trace.RoleNone] if no table knows the type.
func Lookup(labels *trace.Labels, eventType uint32) Type {
	label := labels.Types[eventType].Label
	for i := range rules {
		r := &rules[i]
		if !r.holds(eventType, label) {
			continue
		}
		meaning := r.means
		if meaning.Role == trace.RoleCounter && len(labels.Types[eventType].Values) > 0 {
			return Type{} // Values with names count nothing.
		}
		if meaning.Detail == CallerLevel || meaning.Detail == SampleLevel {
			meaning.Level = int(eventType - r.first)
		}
		if meaning.LineType != 0 {
			meaning.LineType += uint32(meaning.Level)
		}
		return meaning
	}
	return Type{}
}

// Describe fills in the roles of a trace's event types and the kinds of its rows.
func Describe(info *trace.Info) {
	roles := map[uint32]trace.Role{}
	describe := func(eventType uint32) {
		if role := Lookup(&info.Labels, eventType).Role; role != trace.RoleNone {
			roles[eventType] = role
		}
	}
	for _, eventType := range info.EventTypes {
		describe(eventType)
	}
	for eventType := range info.Labels.Types {
		describe(eventType)
	}
	info.Labels.Roles = roles
	info.Rows = rowsOf(&info.Objects)
}

// Has reports whether the records of a trace have a type with some detail.
func Has(info *trace.Info, detail Detail) bool {
	return slices.ContainsFunc(info.EventTypes, func(eventType uint32) bool {
		return info.Role(eventType) != trace.RoleNone && Lookup(&info.Labels, eventType).Detail == detail
	})
}
