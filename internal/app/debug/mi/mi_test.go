package mi

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

var records = map[string]Record{
	`12^done`:                           {Token: 12, Kind: Result, Class: "done"},
	`~"a \"b\"\n\303\251\e\\"` + "\r\n": {Kind: Console, Value: Value{Text: "a \"b\"\né\x1b\\"}},
	`*stopped,frame={line="3",args=[]},ids=["1","2"]`: {Kind: Exec, Class: "stopped", Value: Value{Items: []Value{
		{Name: "frame", Items: []Value{{Name: "line", Text: "3"}, {Name: "args"}}},
		{Name: "ids", Items: []Value{{Text: "1"}, {Text: "2"}}},
	}}},
	`=changed,stack=[frame={},frame={}],script={"x"}`: {Kind: Notify, Class: "changed", Value: Value{Items: []Value{
		{Name: "stack", Items: []Value{{Name: "frame"}, {Name: "frame"}}},
		{Name: "script", Items: []Value{{Text: "x"}}},
	}}},
}

func TestParse(t *testing.T) {
	for line, want := range records {
		if got, err := Parse(line); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v, %v", line, got, err)
		}
	}
	deep := "^done,a=" + strings.Repeat("[", 1e6)
	for _, line := range []string{"", "12", "(gdb) ", `~"open`, `~"a\`, `~"a"b`, `^done,a`, `^done,a={b="1"]`, `^done,`, deep} {
		if got, err := Parse(line); err == nil {
			t.Errorf("%.40s gives %+v", line, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for line := range records {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Parse(text) // It must not panic.
		quoted := Quote(text)
		back, err := Parse("~" + quoted)
		if err != nil || back.Text != text || strings.ContainsAny(quoted, "\r\n") {
			t.Errorf("%q is quoted as %s, and comes back as %q, %v", text, quoted, back.Text, err)
		}
	})
}

func TestConnPairsResultsWithCommands(t *testing.T) {
	var c *Conn
	var sent string
	var others []string
	c = NewConn(func(lines string) {
		sent += lines
		for _, line := range []string{`2^error,msg="no"`, `1*running`, "(gdb)", `1^done,value="7"`} {
			c.Receive(line)
		}
	}, func(r Record) { others = append(others, r.Class) })

	results, err := c.AskAll(t.Context(), "-a", "-b")
	if err != nil || sent != "1-a\n2-b\n" || results[0].Int("value") != 7 || results[1].Err().Error() != "no" {
		t.Errorf("sent %q, and got %+v, %v", sent, results, err)
	}
	if !reflect.DeepEqual(others, []string{"running"}) {
		t.Errorf("the other records are %q", others)
	}
	c.Close()
	if _, err := c.Ask(t.Context(), "-c"); !errors.Is(err, ErrClosed) {
		t.Errorf("after the end, a command gives %v", err)
	}
}
