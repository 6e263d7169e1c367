package cfg

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A slot is a place in a window that holds a function.
type slot struct {
	name   string
	family semantic.Slot
	call   *semantic.Call
	// usual is the function that an empty call stands for.
	usual string
}

const (
	asIs      = "As Is"
	extraSlot = "extratopcompose1"

	// While a timeline is read or written, Window.Top has topcompose2 and
	// topcompose1, in use or not, and then the extra ones.
	fixedTops = 2
)

// listedLevels has the levels in the order of Paraver's lists.
var listedLevels = []trace.Level{trace.CPU, trace.Application, trace.Task, trace.Thread, trace.Node, trace.System, trace.Workload}

func (t *timelineCodec) levelSlots() (slots []slot) {
	for _, level := range listedLevels {
		slots = append(slots, slot{
			name: level.String(), family: semantic.SlotOf(level),
			call: &t.Window.Functions[level], usual: semantic.Default(level),
		})
	}
	return slots
}

func (t *timelineCodec) composeSlots() (slots []slot) {
	add := func(name string, call *semantic.Call) {
		slots = append(slots, slot{name: name, family: semantic.ComposeSlot, call: call, usual: asIs})
	}
	for _, level := range listedLevels {
		add("compose_"+level.String(), &t.Window.Composes[level])
	}
	add("topcompose1", &t.Window.Top[1])
	add("topcompose2", &t.Window.Top[0])
	for i := fixedTops; i < len(t.Window.Top); i++ {
		add(extraSlot, &t.Window.Top[i])
	}
	return slots
}

// padTops gives the top composes their fixed places. One alone is topcompose1.
func padTops(top []semantic.Call) []semantic.Call {
	return append(make([]semantic.Call, max(0, fixedTops-len(top))), top...)
}

// trimTops undoes padTops.
func trimTops(top []semantic.Call) []semantic.Call {
	for len(top) > 0 && len(top) <= fixedTops && top[0].Name == "" {
		top = top[1:]
	}
	return append([]semantic.Call(nil), top...)
}

// oldSlots gives today's name for each slot that old files name otherwise.
var oldSlots = map[string]string{
	"compose1": "topcompose1", "compose2": "topcompose2", "topcompose": "topcompose2",
	"ptask": "appl", "compose_ptask": "compose_appl",
}

func findSlot(slots []slot, name string) (slot, bool) {
	for _, s := range slots {
		if s.name == cmp.Or(oldSlots[name], name) {
			return s, true
		}
	}
	return slot{}, false
}

// function returns the function in a slot. An unknown one has only its name.
func (s slot) function() semantic.Function {
	if f, ok := semantic.Lookup(s.family, cmp.Or(s.call.Name, s.usual)); ok {
		return f
	}
	return semantic.Function{Name: s.call.Name}
}

// set puts a function in a slot, with its default parameters.
func (s slot) set(name string) error {
	f, ok := semantic.Lookup(s.family, name)
	if !ok {
		return fmt.Errorf("unknown %s function %s", s.name, quote(name))
	}
	*s.call = semantic.Call{}
	if f.Name != s.usual {
		s.call.Name = f.Name
	}
	return nil
}

func (s slot) entry() entry { return entry{s.name, s.function().Name} }

func operation(p *string) field {
	parse := func(name string) (string, error) {
		f, ok := semantic.Lookup(semantic.DerivedSlot, name)
		if !ok {
			return "", fmt.Errorf("unknown operation %s", quote(name))
		}
		return f.Name, nil
	}
	return scalar(p, parse, spelling(parse))
}

// functions is the field of the level functions and the filter's operators.
func (t *timelineCodec) functions() field {
	slots := t.levelSlots()
	tests := t.filterTests()
	set := func(e entry) error {
		if s, ok := findSlot(slots, e.slot); ok {
			return s.set(e.name)
		}
		test, ok := findTest(tests, e.slot)
		switch {
		case !ok:
			return fmt.Errorf("unknown slot %s", quote(e.slot))
		case !t.single():
			return fmt.Errorf("a derived window has no filter, so no %s", e.slot)
		}
		return choice(&test.Op, operators).read(e.name)
	}
	return entries(set, func() (list []entry) {
		for _, s := range slots {
			if t.single() || s.family == semantic.GroupSlot {
				list = append(list, s.entry())
			}
		}
		for _, test := range tests {
			if t.single() {
				list = append(list, entry{test.text, test.value.Op.String()})
			}
		}
		return list
	})
}

func (t *timelineCodec) composes() field {
	set := func(e entry) error {
		if e.slot == extraSlot {
			t.Window.Top = append(t.Window.Top, semantic.Call{})
			slots := t.composeSlots()
			return slots[len(slots)-1].set(e.name)
		}
		// Old files give the compose of a level under the level's bare name.
		for _, name := range []string{e.slot, "compose_" + e.slot} {
			if s, ok := findSlot(t.composeSlots(), name); ok {
				return s.set(e.name)
			}
		}
		return fmt.Errorf("unknown slot %s", quote(e.slot))
	}
	return entries(set, func() (list []entry) {
		for _, s := range t.composeSlots() {
			list = append(list, s.entry())
		}
		return list
	})
}

// An entry is an item of a list of functions.
type entry struct{ slot, name string }

var (
	bracedList   = regexp.MustCompile(`^\{([^{}]*),\s*\{(.*)\}\s*\}$`)
	bracedEntry  = regexp.MustCompile(`\{([^{},]*),([^{}]*)\}`)
	errNotBraced = errors.New("expected a list like { count, { item, item } }")
)

// entries is the field of a list like { 2, { {thread, Useful}, {task, Adding} } }.
func entries(set func(entry) error, list func() []entry) field {
	return field{
		read: func(value string) error {
			m := bracedList.FindStringSubmatch(value)
			if m == nil || strings.Trim(bracedEntry.ReplaceAllString(m[2], ""), ", ") != "" {
				return errNotBraced
			}
			items, err := counted(m[1], bracedEntry.FindAllStringSubmatch(m[2], -1))
			for _, item := range items {
				e := entry{slot: strings.ToLower(strings.TrimSpace(item[1])), name: strings.TrimSpace(item[2])}
				if err := set(e); err != nil {
					return err
				}
			}
			return err
		},
		write: func() []string {
			return []string{braced("", formatAll(list(), func(e entry) string { return "{" + e.slot + ", " + e.name + "}" }))}
		},
	}
}

// braced writes a counted list, with what comes before the count.
func braced(lead string, items []string) string {
	return fmt.Sprintf("{ %s%d, { %s } }", lead, len(items), strings.Join(items, ", "))
}

// parameters is the field of lines like: thread In State { 1, { 2 1 4 } }.
func (t *timelineCodec) parameters() field {
	return field{read: t.readParameters, write: func() (lines []string) {
		composes := t.composeSlots()
		ofLevels, tops := composes[:len(listedLevels)], composes[len(listedLevels):]
		// This is the order in which Paraver writes them.
		for _, s := range slices.Concat(tops[fixedTops:], tops[:fixedTops], t.levelSlots(), ofLevels) {
			f := s.function()
			params := slices.Clone(s.call.Params[:min(len(s.call.Params), len(f.Params))])
			// The lines of extra composes go by position, so none may be missing.
			for s.name == extraSlot && len(params) < len(f.Params) {
				params = append(params, f.Params[len(params)].Default)
			}
			var lists []string
			for i, values := range params {
				numbers := numberList{values: values}
				if i < len(s.call.Exact) {
					numbers.exact = s.call.Exact[i]
				}
				lists = append(lists, numbers.String())
			}
			if len(lists) > 0 {
				lines = append(lines, s.name+" "+f.Name+" "+braced("", lists))
			}
		}
		return lines
	}}
}

func (t *timelineCodec) readParameters(value string) error {
	slotName, rest := cutWord(value)
	function, list, _ := strings.Cut(rest, "{")
	s, err := t.slotHolding(strings.ToLower(slotName), function)
	if s.call == nil {
		return err // Old files list the parameters of many functions that are not in use.
	}
	m := bracedList.FindStringSubmatch("{" + list)
	if m == nil {
		return errNotBraced
	}
	items := slices.DeleteFunc(strings.Split(m[2], ","), func(s string) bool { return strings.TrimSpace(s) == "" })
	lists, warn := counted(m[1], items)
	if isFatal(warn) {
		return warn
	}
	if f := s.function(); len(lists) > len(f.Params) {
		return fmt.Errorf("%s takes %d parameters, not %d", f.Name, len(f.Params), len(lists))
	}
	s.call.Params, s.call.Exact = nil, nil
	for i, list := range lists {
		var numbers numberList
		err := numbers.read(list)
		if isFatal(err) {
			return err
		}
		warn = cmp.Or(warn, err)
		s.call.Params = append(s.call.Params, numbers.values)
		if numbers.exact != nil {
			s.call.Exact = append(s.call.Exact, make([][]int64, i-len(s.call.Exact))...)
			s.call.Exact = append(s.call.Exact, numbers.exact)
		}
	}
	return warn
}

// slotHolding returns the slot of a name if it holds a function, or else the
// zero slot. Extra composes share a name, and are taken in order.
func (t *timelineCodec) slotHolding(name, function string) (slot, error) {
	composes := t.composeSlots()
	if name == extraSlot {
		for i, s := range composes[len(listedLevels)+fixedTops+t.extrasSet:] {
			if sameName(s.function().Name, function) {
				t.extrasSet += i + 1
				return s, nil
			}
		}
		return slot{}, nil
	}
	s, ok := findSlot(append(t.levelSlots(), composes...), name)
	if !ok {
		return slot{}, fmt.Errorf("unknown slot %s", quote(name))
	}
	if !sameName(s.function().Name, function) {
		return slot{}, nil
	}
	return s, nil
}
