package filter_test

import (
	"fmt"
	"testing"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

func test(op filter.Op, values ...float64) filter.Test { return filter.Test{Op: op, Values: values} }

func TestOperators(t *testing.T) {
	// Which of 1 to 5 pass with the list 2, 4.
	for op, want := range map[filter.Op]string{
		filter.All: "12345", filter.None: "", filter.Equal: "24", filter.NotEqual: "135",
		filter.Greater: "5", filter.Less: "1", filter.Between: "234",
	} {
		got := ""
		for x := 1.0; x <= 5; x++ {
			if test(op, 2, 4).Passes(x) {
				got += fmt.Sprint(x)
			}
		}
		if got != want {
			t.Errorf("%v passes %q, want %q", op, got, want)
		}
		if test(op).Passes(0) != (op == filter.All) {
			t.Errorf("%v is wrong with an empty list", op)
		}
	}
	if test(filter.Between, 2).Passes(2) {
		t.Error("a range with one end passes something")
	}
}

func TestEvents(t *testing.T) {
	const function, scaled = 60000019, 70000002 // the latter has two decimals
	tr := tracetest.Conformance(t, "mixed")
	is := func(v float64) filter.Test { return test(filter.Equal, v) }
	for _, c := range []struct {
		name   string
		filter filter.Filter
		event  trace.Event
		want   bool
	}{
		{"the zero filter", filter.Filter{}, trace.Event{Type: function}, true},
		{"another type", filter.Filter{Type: is(1)}, trace.Event{Type: function}, false},
		{"a value test without values", filter.Filter{Value: test(filter.None)}, trace.Event{Type: function}, true},
		{"which OR does not save", filter.Filter{Type: is(1), TypeOrValue: true}, trace.Event{Type: function}, false},
		{"type and value", filter.Filter{Type: is(function), Value: is(2)}, trace.Event{Type: function, Value: 2}, true},
		{"type but not value", filter.Filter{Type: is(function), Value: is(2)}, trace.Event{Type: function, Value: 3}, false},
		{"value but not type", filter.Filter{Type: is(1), Value: is(2)}, trace.Event{Type: function, Value: 2}, false},
		{"value or type", filter.Filter{Type: is(1), Value: is(2), TypeOrValue: true}, trace.Event{Type: function, Value: 2}, true},
		{"precision comes first", filter.Filter{Value: is(1.5)}, trace.Event{Type: scaled, Value: 150}, true},
		{"values are floats", filter.Filter{Value: is(1 << 53)}, trace.Event{Type: function, Value: 1<<53 + 1}, true},
	} {
		bound := c.filter.Bind(tr, trace.Thread, trace.Nanoseconds)
		kept := c.filter.MayPassType(c.event.Type) && len(bound.Keep([]trace.Event{c.event})) == 1
		if got := bound.Event(&c.event); got != c.want || kept != c.want {
			t.Errorf("%s: passes %v and is kept %v, want %v", c.name, got, kept, c.want)
		}
	}
}

// message is that of tiny.prv: 64 bytes that fly for 20 ns, or 17 physically.
var message = trace.Message{
	From: 0, To: 1, FromCPU: 1, ToCPU: 2, Size: 64, Tag: 7,
	LogicalSend: 25, PhysicalSend: 28, LogicalRecv: 15, PhysicalRecv: 45,
}

func TestMessages(t *testing.T) {
	tr := tracetest.Conformance(t, "tiny")
	is := func(v float64) filter.Test { return test(filter.Equal, v) }
	none := test(filter.None)
	for _, c := range []struct {
		name   string
		filter filter.Filter
		level  trace.Level
		want   bool
	}{
		{"the zero filter", filter.Filter{}, trace.Thread, true},
		{"not within a node", filter.Filter{NoIntraNode: true}, trace.Thread, false},
		{"not between nodes", filter.Filter{NoInterNode: true}, trace.Thread, true},
		{"partners", filter.Filter{From: is(1), To: is(2)}, trace.Thread, true},
		{"partners are of the window's level", filter.Filter{To: is(2)}, trace.Task, false},
		{"CPUs count from 1", filter.Filter{From: is(1), To: is(2)}, trace.CPU, true},
		{"sender and receiver", filter.Filter{From: is(2), To: is(2)}, trace.Thread, false},
		{"sender or receiver", filter.Filter{From: is(2), To: is(2), FromOrTo: true}, trace.Thread, true},
		{"with OR, the sender overrides the rest", filter.Filter{From: is(1), FromOrTo: true, Tag: none}, trace.Thread, true},
		{"but the receiver does not", filter.Filter{From: none, FromOrTo: true, Tag: none}, trace.Thread, false},
		{"tag and size", filter.Filter{Tag: is(7), Size: is(65)}, trace.Thread, false},
		{"tag or size", filter.Filter{Tag: is(8), Size: is(64), TagOrSize: true}, trace.Thread, true},
		{"with OR, the tag overrides the bandwidth", filter.Filter{Tag: is(7), TagOrSize: true, Bandwidth: none}, trace.Thread, true},
		{"logical bandwidth", filter.Filter{Bandwidth: is(64.0 / 20)}, trace.Thread, true},
		{"physical bandwidth", filter.Filter{Physical: true, Bandwidth: is(64.0 / 17)}, trace.Thread, true},
		{"too slow", filter.Filter{Bandwidth: test(filter.Greater, 4)}, trace.Thread, false},
	} {
		if got := c.filter.Bind(tr, c.level, trace.Nanoseconds).Message(&message); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestKindsOfRecord(t *testing.T) {
	const ls, ps, lr, pr = trace.LogicalSend, trace.PhysicalSend, trace.LogicalRecv, trace.PhysicalRecv
	tr := tracetest.Conformance(t, "tiny")
	lateReceiver := message
	lateReceiver.LogicalRecv = 50
	for _, c := range []struct {
		name    string
		filter  filter.Filter
		message trace.Message
		want    trace.PointKind
	}{
		{"logical, late sender", filter.Filter{}, message, ls | lr | pr},
		{"logical, late receiver", filter.Filter{}, lateReceiver, ls | lr},
		{"physical", filter.Filter{NoLogical: true, Physical: true}, message, ps | pr},
		{"both", filter.Filter{Physical: true}, lateReceiver, ls | ps | lr | pr},
		{"neither", filter.Filter{NoLogical: true}, message, 0},
	} {
		bound := c.filter.Bind(tr, trace.Thread, trace.Nanoseconds)
		for kind, echo := range map[trace.PointKind]trace.PointKind{
			ls: trace.LogicalSendEcho, ps: trace.PhysicalSendEcho, lr: trace.LogicalRecvEcho, pr: trace.PhysicalRecvEcho,
		} {
			passes := func(kind trace.PointKind) bool { return bound.Point(trace.Point{Message: &c.message, Kind: kind}) }
			if want := c.want&kind != 0; passes(kind) != want || passes(echo) != want {
				t.Errorf("%s: kind %04b or its echo does not give %v", c.name, kind, want)
			}
		}
	}
}

func ExampleTest() {
	mpiCalls := filter.Test{Op: filter.Between, Values: []float64{50000001, 50000003}}
	fmt.Println(mpiCalls.Passes(50000002), mpiCalls.Passes(42000050))
	// Output: true false
}
