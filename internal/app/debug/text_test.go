package debug

import (
	"fmt"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/wire"
)

func TestParseElements(t *testing.T) {
	for text, want := range map[string]string{
		"{1, -2.5, 3e+20}":                             "[1 -2.5 3e+20]",
		"{{1, 2}, {3, 4}...}":                          "[1 2 3 4]",
		"((1, 2) (3, 4) ...)":                          "[1 2 3 4]",
		"{-nan(0x8000000000000), inf, -inf}":           "[NaN +Inf -Inf]",
		"(.TRUE., .FALSE.)":                            "[1 0]",
		"std::vector of length 2, capacity 4 = {7, 8}": "[7 8]",
		"{_M_elems = {7, 8}}":                          "[7 8]",
		"0x55bfff85de20":                               "is a pointer",
		"{size = 1, spacing = 2}":                      "is no array",
		"12":                                           "is no array",
	} {
		array, err := compareArrays(map[int]printedArray{0: {text: text}})
		mentions(t, fmt.Sprint(array.Series, err), want)
	}
}

func TestSubscripts(t *testing.T) {
	const row = "std::vector of length 1, capacity 1 = {7}"
	for want, byRank := range map[string]map[int]printedArray{
		"0 [0 1 2]":               {0: {text: "{5, 6}"}, 1: {text: "{5, 6, 7}"}},
		"1 [0,0 0,1 1,0 1,1]":     {0: {text: "{{1, 2}, {3, 4}}"}},
		"1 [0,0 1,0]":             {0: {text: "std::vector of length 2, capacity 2 = {" + row + ", " + row + "}"}},
		"1 [1 2]":                 {0: {text: "(5, 6)"}},
		"-1 [-1 0]":               {0: {"(5, 6)", "(-1)"}},
		"1 [0,5 1,5 0,6 1,6]":     {0: {"((1, 2) (3, 4))", "(0, 5)"}},
		"1 [1 re 1 im 2 re 2 im]": {0: {"((1,2), (3,4))", "(1)"}},
		"1 [#1 #2]":               {0: {"(5, 6)", "(1)"}, 1: {"(5, 6)", "(3)"}},
	} {
		array, err := compareArrays(byRank)
		check(t, err)
		equal(t, fmt.Sprint(byRank), fmt.Sprint(array.First, array.Labels), want)
	}
}

func TestFirstDifference(t *testing.T) {
	for want, texts := range map[int][]string{-1: {"{1, 2}", "{1, 2}"}, 1: {"{nan, 2}", "{nan, 3}"}, 2: {"{1, 2}", "{1, 2, 3}"}} {
		array, err := compareArrays(map[int]printedArray{0: {text: texts[0]}, 1: {text: texts[1]}})
		check(t, err)
		equal(t, fmt.Sprint(texts), array.FirstDifference(), want)
	}
}

func TestParts(t *testing.T) {
	for _, test := range []struct{ expression, text, want string }{
		{"g", `{n = 1, name = "a = {", inner = {x = 1}, c = 40 '('}`, "g.n g.name g.inner g.c"},
		{"*this", "{<Base<int>> = {_vptr.Base = 0x55 <vtable for D+16>, id = 1}, own = 2}", "this->id this->own"},
		{"*(p + 1)", "{n = 1}", "(*(p + 1)).n"},
		{"patches(2)", "( id = 0, t = ((3, 3) (3, 3)), inner = ( x = 1 ) )", "patches(2)%id patches(2)%t patches(2)%inner"},
		{"g.next", "0x55bfff85de20", "*g.next"},
		{"f", "std::unique_ptr<Field<double>> = {get() = 0x55bfff85de20}", "*f"},
		{"null", "0x0", ""},
		{"word", `0x55bfff85de20 "text"`, ""},
		{"list", "{{n = 1}, {n = 2}}", ""},
		{"cut", "{a = 1}})) b = 2", "cut.a"},
	} {
		var expressions []string
		for _, part := range partsOf(test.expression, test.text) {
			expressions = append(expressions, part.Expression)
		}
		equal(t, test.text, strings.Join(expressions, " "), test.want)
	}
}

func TestBriefStackKnowsItsLevels(t *testing.T) {
	solve := stack.Frame{Function: "solve", File: "/src/a.c", Line: 9}
	r := Rank{Own: 2, Stack: stack.Stack{
		{Function: "poll", Library: "libc.so.6"},
		{Function: "PMPI_Recv", Library: "libmpi.so.40"},
		solve,
		{Function: "GOMP_parallel", Library: "libgomp.so.1"},
		solve,
		{Function: "clone", Library: "libc.so.6"},
	}}
	equal(t, "the stack", fmt.Sprint(r.Brief(), r.BriefLevels()), "[MPI_Recv solve (a.c:9) solve (a.c:9)] [1 2 4]")
}

func TestCompare(t *testing.T) {
	for want, texts := range map[string][]string{
		"[0 1 2] 7":                          {"7", "7", "7"},
		"[0 1] [1] {7}":                      {"std::vector of length 1, capacity 1 = {7}", "std::vector of length 1, capacity 8 = {7}"},
		"[0] 1; [1] 2":                       {"1", "2"},
		"[0] 1; [1] 2; [2 3] 3":              {"1", "2", "3", "3"},
		"odd [1] {p = 0x0}; [0 2] {p = 0x…}": {"{p = 0x55bfff85de20}", "{p = 0x0}", "{p = 0x7ffe946d2fa4}"},
	} {
		byRank := map[int][]reading{}
		for rank, text := range texts {
			byRank[rank] = []reading{{name: "x", text: text}}
		}
		equal(t, fmt.Sprint(texts), describe(compare(byRank)[0]), want)
	}
}

func TestOnlyAssignmentsAreRefused(t *testing.T) {
	for _, expression := range []string{"rank = 2", "a[i]=b", "n += 1", "n <<= 1", "i++", "--i"} {
		if CheckReadOnly(expression) == nil {
			t.Errorf("%s is taken", expression)
		}
	}
	for _, expression := range []string{"", "rank == 2", "a<=b && c>=d", "a != b", "a /= b", "c == '='", `$_streq(s, "--n=1")`, "a - -b"} {
		check(t, CheckReadOnly(expression))
	}
}

func TestParseBreakpoint(t *testing.T) {
	for text, want := range map[string]Breakpoint{
		"12":                     {File: "/src/here.c", Line: 12},
		"my dir/a.c:3 if i == 2": {File: "my dir/a.c", Line: 3, Condition: "i == 2"},
		"mesh::Row::at":          {Function: "mesh::Row::at"},
	} {
		got, err := ParseBreakpoint(text, "/src/here.c")
		check(t, err)
		equal(t, text, fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want))
	}
	for _, text := range []string{"", "12", "a.c:0", "a.c:-1"} {
		if b, err := ParseBreakpoint(text, ""); err == nil {
			t.Errorf("%q gives %#v", text, b)
		}
	}
}

func TestOutputIsBounded(t *testing.T) {
	var o output
	o.write(0, []byte("a"))
	o.write(1, []byte("other\r\n\n"))
	o.write(0, []byte("b\nc"))
	o.flush(0)
	equal(t, "lines", fmt.Sprint(o.since(0)), "[{1 other} {1 } {0 ab} {0 c}]")
	o.write(0, []byte(strings.Repeat("x", 2*maxLineLength)))
	equal(t, "pieces of a line without an end", len(o.since(4)), 2)
	o.write(0, []byte(strings.Repeat("y\n", 2*MaxLines)))
	equal(t, "kept lines", len(o.since(0)), MaxLines)
	equal(t, "unseen lines", len(o.since(o.count-3)), 3)
}

func TestLibrariesWithLinesAreNotTheUsers(t *testing.T) {
	r := Rank{Stack: stack.Stack{
		{Function: "opal_progress", File: "/build/opal/progress.c", Line: 9, Library: "libopen-pal.so.40"},
		{Function: "PMPI_Recv", File: "/build/ompi/recv.c", Line: 9, Library: "libmpi.so.40"},
		{Function: "std::for_each", File: "/opt/gcc/include/c++/12/algorithm", Line: 9},
		{Function: "halo", File: "/src/halo.cpp", Line: 9, Library: "libmesh.so"},
	}}
	for level, f := range r.Stack {
		equal(t, f.Function, isOwn(f), level == 3)
	}
}

func TestEveryMethodCanCrossTheLink(t *testing.T) {
	for _, m := range methods {
		for _, kind := range m.types {
			_, err := wire.Describe(kind)
			check(t, err)
		}
	}
}
