package stack

import (
	"slices"
	"testing"
)

func TestForPeopleDropsWhatStartedTheCode(t *testing.T) {
	system := Frame{Function: "start_thread", Library: "libc.so.6"}
	start := Frame{Function: "_start", Library: "app"}
	inC := Frame{Function: "main", File: "/src/a.c", Line: 3}
	inFortran := Frame{Function: "heat", File: "/src/a.F90", Line: 9}
	generated := Frame{Function: "main", File: "/src/a.F90", Line: 2}
	invoke := Frame{Function: "_M_run", File: "/usr/include/c++/12/bits/std_thread.h", Line: 210}
	for _, whole := range []Stack{{inC, system, start}, {inFortran, generated, system, start}, {inC, invoke, system, system}} {
		if got := whole.ForPeople(); !slices.Equal(got, whole[:1]) {
			t.Errorf("%v gives %v, want only its first frame", whole, got)
		}
	}
}
