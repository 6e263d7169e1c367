package parser_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/trace"
)

func TestHeaderForms(t *testing.T) {
	const twoApplications = "1000 ns, tasks [0 1 3], threads [0 1 3 4], CPUs [0 4], nodes [0 0 0]"
	const noResources = "1000 ns, tasks [0 1], threads [0 1], CPUs [], nodes []"
	const twoNodes = "1000 ns, tasks [0 2], threads [0 2 3], CPUs [0 2 4], nodes [0 1]"
	for form, want := range map[string]string{
		"1000_ns:2(2,2):1:2(2:1,1:2)":              twoNodes,
		"1000_ns:2(2,2,):1:2(2:1,1:2),0":           twoNodes,
		"1000_ns:2(2,2):1:2:(2:1,1:2)":             twoNodes,
		"1000_ns:2(2,2):1:2(2:1,1:2,)":             twoNodes,
		"1000_ns:2(2,2):1:2(2:1,1:2":               twoNodes,
		"1000_ns:2(2,2):1:2(2:1,1:2)),0;":          twoNodes,
		"1000_ns:2(2,2),1,:2,(2,:1:,1.:2:):":       twoNodes,
		"1000_ns:2;(2 cpus,+2):1 app:2(2.0:1,1:2)": twoNodes,
		"1e3_ns:0:1:1(1:-1)":                       noResources,
		"1000,_ns:0(:1:1:(1:0)":                    noResources,
		"1000_ns:1(4):2:1:(1:1),2:(2:1,1:1)":       twoApplications,
		"1000_ns:3:1:1(1:3)":                       "1000 ns, tasks [0 1], threads [0 1], CPUs [0 1 2 3], nodes [2]",
		"1000_ns:0:1:1(1:0)":                       noResources,
		"1000_ns:0():1:1(1:1)":                     noResources,
		"1000_ns:0(0):1:1(1:0),0":                  noResources,
		"1000_ns:0:1:1(1:0),":                      noResources,
		"1000.75_ns:0:1:1(1:0)":                    noResources,
		" 1000_NS : 0 : 1 : 1 ( 1 : 0 ) ":          noResources,
		"1000:0:1:1(1:0)":                          strings.Replace(noResources, "ns", "us", 1),
		"1000_us:0:1:1(1:0)":                       strings.Replace(noResources, "ns", "us", 1),
		"1000_ms:0:1:1(1:0)":                       strings.Replace(noResources, "ns", "ms", 1),
		"1000_ns:1(4):2:1(1:1),2(2:1,1:1)":         twoApplications,
		"1000_ns:1(4):2:1(1:1):2(2:1,1:1),0":       twoApplications,
		"1000_ns:1(4):2:1(1:1);2(2:1,1:1)":         twoApplications,
		"1000_ns:1(4):2:1(1:1),0:2(2:1,1:1),0":     twoApplications,
	} {
		t.Run(form, func(t *testing.T) {
			tr := mustOpen(t, "#Paraver (01/02/2020 at 10:00):"+form+"\n1:0:1:1:1:0:10:1\n")
			got := fmt.Sprintf("%d %v, tasks %v, threads %v, CPUs %v, nodes %v", tr.End, tr.Unit, tr.FirstTask, tr.FirstThread, tr.FirstCPU, tr.TaskNode)
			wantLines(t, append(tr.Warnings, got), want)
		})
	}
}

func TestDateIsFreeText(t *testing.T) {
	for _, date := range []string{"01/02/2020 at 10:00", "2020-Feb-01 10:00:00", "", "dd/mm/yy at hh:mm"} {
		if got := mustOpen(t, "#Paraver ("+date+"):10:1:1:1(1:1)\n"+aState).Date; got != date {
			t.Errorf("got the date %q, want %q", got, date)
		}
	}
}

func TestHeaderErrorsNameTheField(t *testing.T) {
	for form, want := range map[string]string{
		"":                              "the duration must be a number",
		":soon:0:1:1(1:0)":              "the duration must be a number",
		":10:x:1:1(1:0)":                "the number of nodes",
		":10:2(4):1:1(1:1)":             "the number of CPUs of node 2",
		":10:1(four):1:1(1:1)":          "the number of CPUs of node 1",
		":10:1:0":                       "the number of applications",
		":10:1:2:1(1:1)":                "the number of tasks of application 2",
		":10:1:1:0()":                   "the number of tasks of application 1",
		":10:1:1:2(1:1)":                "the number of threads of task 1.2",
		":10:1:1:1(0:1)":                "the number of threads of task 1.1",
		":10:1:1:1(4000000000:1)":       "the number of threads of task 1.1",
		":10:1:1:1(1:0)":                "the node of task 1.1 must be a number from 1 to 1",
		":10:2:1:2(1:1,1:3)":            "the node of task 1.2 must be a number from 1 to 2",
		":10:1:1:1(1:1),99999999999999": "the number of communicators",
	} {
		t.Run(form, func(t *testing.T) {
			_, err := openText(t, "#Paraver (date)"+form+"\n"+aState)
			wantError(t, err, "t.prv:1: header: "+want)
		})
	}
}

func TestDoubtfulHeadersOpenWithAWarning(t *testing.T) {
	const surplus = "the header has more than its counts announce; %q is ignored, as in Paraver"
	const duration = "the header's duration %q is negative or too large; the trace ends with its last record"
	for form, want := range map[string]string{
		"10:1(4,4):1:1(1:1)":              fmt.Sprintf(surplus, ",4"),
		"10:1:1:1(1:1,1:1)":               fmt.Sprintf(surplus, ",1:1"),
		"-5:1:1:1(1:1)":                   fmt.Sprintf(duration, "-5"),
		"18446744073709551615:1:1:1(1:1)": fmt.Sprintf(duration, "18446744073709551615"),
		"10ns:1:1:1(1:1)":                 `the header's duration "10ns" has no _ before its unit; times are read as us, as in Paraver`,
	} {
		tr := mustOpen(t, "#Paraver (date):"+form+"\n"+aState)
		got := fmt.Sprintf("%d %v, %d thread", tr.End, tr.Unit, tr.Count(trace.Thread))
		wantLines(t, append(tr.Warnings, got), "t.prv: "+want, "10 us, 1 thread")
	}
}

func TestPunctuationOfCommunicators(t *testing.T) {
	want := []trace.Communicator{{ID: 7, Tasks: []int{1, 0}}}
	for _, line := range []string{"c:1:7:2:2:1:", "c:1:7:2:2,1,", "c::1:7:2:(2 1);", "comm:1:7:2:2:1"} {
		tr := mustOpen(t, header+line+"\n"+aState)
		if !reflect.DeepEqual(tr.Communicators, want) || len(tr.Warnings) > 0 {
			t.Errorf("%s: got %v and the warnings %q", line, tr.Communicators, tr.Warnings)
		}
	}
}

func TestFilesThatAreNoTrace(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "t.prv: the file is empty",
		"\n \r\n":                     "t.prv: the file is empty",
		"new format\n" + header:       `t.prv:1: the trace is in Paraver's experimental "new format"`,
		"<html>\n":                    "t.prv:1: not a Paraver trace",
		aState:                        "t.prv:1: not a Paraver trace",
		"\x1f\x8b":                    "t.prv: reading the gzip header",
		header:                        "no usable record",
		header + "1:1:9:1:1:0:10:1\n": "t.prv:2: the header has no such application",
	} {
		_, err := openText(t, text)
		wantError(t, err, want)
	}
}

func TestMoreThreadsThanSixteenBits(t *testing.T) {
	const tasks = 70_000
	const state = "1:0:1:65537:1:0:10:1"
	tr := mustOpen(t, fmt.Sprintf("#Paraver ():10:0:1:%d(%s1:0)\n%s\n", tasks, strings.Repeat("1:0,", tasks-1), state))
	wantLines(t, records(t, tr), state)
}

func TestCommunicators(t *testing.T) {
	tr := mustOpen(t, `#Paraver ():10:1:2:1(1:1),3(1:1,1:1,1:1),6
c:1:1:1:1
# a comment between them
C:2:7:2:3:1
i:2:9:1:1:7:1
c:2:8:1:-1
c:3:1:1:1
`+aState)
	want := []trace.Communicator{{ID: 1, Tasks: []int{0}}, {Application: 1, ID: 7, Tasks: []int{3, 1}}, {Application: 1, ID: 8}}
	if !reflect.DeepEqual(tr.Communicators, want) {
		t.Errorf("got %v, want %v", tr.Communicators, want)
	}
	wantLines(t, tr.Warnings,
		"t.prv:7: not a communicator of one of the applications; line skipped",
		"t.prv: the header announces 6 communicators, but 5 follow it")
}

func TestUnknownUnitIsMicroseconds(t *testing.T) {
	tr := mustOpen(t, "#Paraver ():1000_s:0:1:1(1:0)\n1:0:1:1:1:0:10:1\n")
	wantLines(t, append(tr.Warnings, tr.Unit.String()), `t.prv: the header's unit "s" is not ns, us or ms; times are read as us, as in Paraver`, "us")
}
