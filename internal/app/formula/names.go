package formula

import (
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// readers maps the functions that read events to thread functions. A counter's
// event closes the interval that it describes, while any other opens it.
var readers = map[string]string{"counter": "Next Evt Val", "event": "Last Evt Val"}

// counterName finds PAPI_TOT_INS in the labels "PAPI_TOT_INS [Instr completed]"
// and "Instr completed (PAPI_TOT_INS)".
var counterName = regexp.MustCompile(`^\(?([A-Za-z]\w*_\w+)\)?(?:\s|$)|\(([A-Za-z]\w*_\w+)\)\s*$`)

func shortName(label string) string {
	if m := counterName.FindStringSubmatch(label); m != nil {
		return m[1] + m[2]
	}
	return ""
}

// IsCounter reports whether the events of a type count what happened since the one before.
func IsCounter(eventType uint32, info *trace.Info) bool {
	return info.Role(eventType) == trace.RoleCounter
}

// Name returns the shortest formula for the values of an event type.
func Name(eventType uint32, info *trace.Info) string { return Namer(info)(eventType) }

// Namer returns a function like [Name], which reads the trace's labels only once.
func Namer(info *trace.Info) func(eventType uint32) string {
	named := sync.OnceValue(func() map[string]uint32 { return typesByName(info) })
	return func(eventType uint32) string {
		name := shortName(info.Labels.Types[eventType].Label)
		switch {
		case token.IsIdentifier(name) && named()[strings.ToLower(name)] == eventType:
			return name
		case IsCounter(eventType, info):
			return fmt.Sprintf("counter(%d)", eventType)
		}
		return fmt.Sprintf("event(%d)", eventType)
	}
}

// typesByName returns the first type that has each label or short name, in lower case.
func typesByName(info *trace.Info) map[string]uint32 {
	types := map[string]uint32{}
	for _, t := range slices.Backward(info.EventTypes) {
		label := info.Labels.Types[t].Label
		types[strings.ToLower(label)] = t
		types[strings.ToLower(shortName(label))] = t
	}
	delete(types, "")
	return types
}

func typeNamed(name string, info *trace.Info) (uint32, bool) {
	t, found := typesByName(info)[strings.ToLower(name)]
	return t, found
}

func (c *compiler) named(name string) (term, error) {
	if w := c.views(name); w != nil {
		isUseful := w.Level == trace.Thread && len(w.Top) == 0 && w.Functions[trace.Thread].Name == "Useful"
		return term{window: w, mask: isUseful}, nil
	}
	t, found := typeNamed(name, c.info)
	switch {
	case !found:
		return term{}, fmt.Errorf("the trace has no counter, event type or view named %s", name)
	case IsCounter(t, c.info):
		return eventsOf(readers["counter"], t), nil
	}
	return eventsOf(readers["event"], t), nil
}

// events reads the type that arg gives by its number or its label.
func (c *compiler) events(function string, arg ast.Expr) (term, error) {
	var name string
	switch e := arg.(type) {
	case *ast.Ident:
		name = e.Name
	case *ast.BasicLit:
		name = strings.Trim(e.Value, "\"`")
	}
	t, found := typeNamed(name, c.info)
	if number, err := strconv.ParseUint(name, 10, 32); err == nil {
		t = uint32(number)
		found = slices.Contains(c.info.EventTypes, uint32(number))
	}
	if !found {
		return term{}, fmt.Errorf("at character %d: the trace has no events of type %s", arg.Pos(), name)
	}
	return eventsOf(function, t), nil
}

func eventsOf(function string, eventType uint32) term {
	w := &semantic.Window{Filter: filter.Filter{Type: filter.Test{Op: filter.Equal, Values: []float64{float64(eventType)}}}}
	w.Functions[trace.Thread].Name = function
	return term{window: w}
}
