package debug

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/dev/debugtest"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
)

const inC, inFortran = "faults.c", "faults.f90"

func TestDeadlock(t *testing.T) {
	for source, m := range map[string]mpitest.MPI{inC: mpitest.OpenMPI, inFortran: mpitest.MPICH} {
		t.Run(source, func(t *testing.T) {
			c := launch(t, m, source, 3, "deadlock")
			c.runTo("filled")
			// A pause may come before the ranks have got stuck.
			isInMPI := func(r Rank) bool { return r.Stack.InMPI() }
			for try := 0; try < 1000 && len(c.state.Numbers(isInMPI)) < 3; try++ {
				c.begin(Continue)
				time.Sleep(10 * time.Millisecond)
				c.move(Pause)
			}
			lines := strings.Split(c.places(), "\n")
			equal(t, "groups", len(lines), 2)
			mentions(t, lines[0], "rank 1 stopped: paused, in MPI_Recv < ", c.at("stuck"))
			mentions(t, lines[1], "ranks 0, 2 stopped: paused, in MPI_Allreduce < ", c.at("reduce"))
			equal(t, "the ranks, each in its own call", c.values("mine"), "[0] 0; [1] 1; [2] 2")

			// A step that blocks leaves the others to be looked at, and can be paused.
			c.begin(StepOver, 1)
			equal(t, "beside a blocked rank", c.values("mine"), "[0] 0; [2] 2")
			c.move(Pause, 1)
			c.wantAt(1, "stuck")
			if !slices.Contains(c.output, Line{Rank: 2, Text: "rank 2 of 3 is ready"}) {
				t.Errorf("the output is %v", c.output)
			}
		})
	}
}

func TestFailureOnOneRank(t *testing.T) {
	for _, test := range []struct {
		m                     mpitest.MPI
		source, fault, reason string
	}{
		{mpitest.MPICH, inC, "crash", "SIGSEGV"},
		{mpitest.OpenMPI, inFortran, "crash", "SIGSEGV"},
		{mpitest.OpenMPI, inC, "abort", "MPI_Abort"},
		{mpitest.MPICH, inFortran, "abort", "MPI_Abort"},
		{mpitest.MPICH, inFortran, "assert", "exit with status 4"},
		{mpitest.OpenMPI, inC, "misuse", "an error in a call of MPI"},
		{mpitest.MPICH, "faults.cpp", "throw", "SIGABRT"},
	} {
		t.Run(test.source+" "+test.fault, func(t *testing.T) {
			c := launch(t, test.m, test.source, 2, test.fault)
			c.begin(Continue)
			c.awaitRest(1)
			mentions(t, c.places(), "rank 1 crashed: "+test.reason, "\nrank 0 running")
			c.wantAt(1, test.fault)

			c.move(Pause)
			moved, err := c.Move(t.Context(), Move{Motion: Continue, Ranks: c.all()})
			if err != nil || !slices.Equal(moved, []int{0}) {
				t.Errorf("continuing all moves %v, and must leave the crashed rank; %v", moved, err)
			}
			c.begin(Continue, 1)
			c.await("the end", func() bool { return c.state.Phase == Finished })
			if strings.HasSuffix(c.state.Note, "status 0") {
				t.Error(c.state.Note)
			}
		})
	}
}

func TestWrongValueOnOneRank(t *testing.T) {
	for _, test := range []struct {
		m             mpitest.MPI
		source, array string
		first         int
	}{
		{mpitest.MPICH, inC, "grid.field[0]@grid.size", 0},
		{mpitest.OpenMPI, inFortran, "field(:,2)", 1},
	} {
		t.Run(test.source, func(t *testing.T) {
			c := launch(t, test.m, test.source, 3, "value")
			c.runTo("fill")
			conditional := c.breakAt("cell", "rank == 2")
			c.breakAt("filled", "")
			c.move(Continue)
			c.wantAt(2, "cell")
			c.wantAt(0, "filled")
			check(t, c.Delete(t.Context(), conditional.ID))
			c.move(Continue, 2)

			variables, err := c.Values(t.Context(), ValuesQuestion{Scope: c.scope(), Locals: true})
			check(t, err)
			last := slices.IndexFunc(variables, func(v Variable) bool { return v.Name == "last" })
			equal(t, "last", describe(variables[last]), "odd [2] -99.5; [0 1] 99.5")
			if last > slices.IndexFunc(variables, func(v Variable) bool { return v.Name == "rank" }) {
				t.Errorf("a variable with an odd rank must come first: %+v", variables)
			}
			equal(t, "a name that Fortran also has for an intrinsic", c.values("rank / 2"), "odd [2] 1; [0 1] 0")

			array, err := c.Array(t.Context(), ArrayQuestion{Scope: c.scope(), Expression: test.array})
			check(t, err)
			if len(array.Series) != 2 {
				t.Fatalf("the array is %+v", array)
			}
			odd, usual := array.Series[0], array.Series[1]
			equal(t, "the array", fmt.Sprint(array.First, array.Length(), odd.IsOdd, odd.Ranks, odd.Numbers[1:3], usual.Numbers[199]),
				fmt.Sprint(test.first, 200, true, []int{2}, []float64{-0.5, -1}, 99.5))

			c.move(Continue)
			c.await("the end", func() bool { return c.state.Phase == Finished })
			equal(t, "the end", c.state.Note, "The job has ended with status 0")
		})
	}
}

func TestStepsStayInTheProgram(t *testing.T) {
	c := launch(t, mpitest.MPICH, "faults.cpp", 1)
	c.runTo("read")
	equal(t, "a container", c.values("row.cells[1]"), "[0] 2.5")
	array, err := c.Array(t.Context(), ArrayQuestion{Scope: c.scope(), Expression: "row.cells"})
	check(t, err)
	equal(t, "its numbers", fmt.Sprint(array.Series[0].Numbers), "[1.5 2.5 3.5]")
	c.move(StepIn)
	c.wantAt(0, "throw")
	// This line calls only templates, which have lines in the system's headers.
	c.move(StepIn)
	equal(t, "after a step into std::vector", c.state.Ranks[0].Stack[0].Line, mpitest.Line(t, c.source, "throw")+1)
	c.move(StepOut)
	c.wantAt(0, "read")
	c.move(StepOut)
	mentions(t, c.places(), "outermost")
	for range 10 { // A step beyond main must not stop in the C library.
		if c.state.Ranks[0].Status == Stopped {
			equal(t, "the function", c.state.Ranks[0].Stack[0].Function, "main")
			c.move(StepOver)
		}
	}
	equal(t, "at last", c.places(), "rank 0 ended")
}

func TestStepIntoAFortranProcedure(t *testing.T) {
	c := launch(t, mpitest.MPICH, inFortran, 1)
	c.runTo("fill")
	c.move(StepIn)
	c.wantAt(0, "scale")
	array, err := c.Array(t.Context(), ArrayQuestion{Scope: c.scope(), Expression: "field"})
	check(t, err)
	equal(t, "the subscripts", fmt.Sprint(array.Labels[199:201]), "[200,1 1,2]")
	_, err = c.Break(t.Context(), Breakpoint{Function: "exchange"})
	check(t, err)
	c.move(Continue)
	mentions(t, c.places(), "breakpoint 2, in solver::exchange "+c.at("mine"))
}

func TestThreadsOfAParallelRegion(t *testing.T) {
	debugtest.Prepare(t)
	m := mpitest.MPICH
	input := filepath.Join(t.TempDir(), "input")
	check(t, os.WriteFile(input, []byte("21\n"), 0o600))
	c := start(t, Job{Command: m.Command(t, 1, m.Build(t, "region.c", "-O0", "-fopenmp")), Input: input})
	c.source = "region.c"
	b := c.breakAt("share", "thread == 1")
	c.move(Continue)
	equal(t, "the worker's stack", len(c.state.Ranks[0].Brief()), 1)
	equal(t, "what was read from the input", c.values("factor * thread"), "[0] 21")
	check(t, c.Delete(t.Context(), b.ID))
	c.move(StepOut)
	mentions(t, c.places(), "has left the program's code")
	equal(t, "the thread", c.state.Ranks[0].Thread, mainThread)
}

func TestTextStaysText(t *testing.T) {
	const argument = `a "b" $HOME; 'c'`
	c := launch(t, mpitest.MPICH, inC, 1, "none", argument)
	mentions(t, c.values("argv[2]"), `"a \"b\" $HOME; 'c'"`)
	mentions(t, c.values("1\n-gdb-exit\n"), "No symbol")
	mentions(t, c.values("exit(1)"), "cannot call a function")
	for _, b := range []Breakpoint{{Function: "absent"}, {File: "a b\"\n.c", Line: 1}, {Function: "fill", Condition: "absent\n-gdb-exit"}} {
		if _, err := c.Break(t.Context(), b); err == nil {
			t.Errorf("%+v was set", b)
		}
	}
	c.move(StepOver)
	c.wantAt(0, "init")
	equal(t, "breakpoints", len(c.state.Breakpoints), 0)
}

func TestAttachAndDetach(t *testing.T) {
	mark := debugtest.Prepare(t)
	mpitest.NeedPtrace(t, mpitest.AnyProcess)
	m := mpitest.OpenMPI
	program := m.Build(t, inC, "-O0")
	end := filepath.Join(t.TempDir(), "end")
	c := start(t, Job{PID: m.Start(t, 3, program, "loop", end), Ranks: "1-2"})
	c.source = inC
	equal(t, "the ranks", fmt.Sprint(c.state.Size, c.state.Numbers(Rank.IsStopped)), "3 [1 2]")
	mentions(t, strings.Join(c.state.Warnings, "\n"), "2 of the 3 ranks")

	threads, err := c.Threads(t.Context(), 1)
	check(t, err)
	check(t, c.ChooseThread(t.Context(), ThreadChoice{Rank: 1, Thread: threads[1].ID}))
	c.awaitRest()
	equal(t, "the frame of Open MPI's own thread", c.state.Ranks[0].Frame(0), threads[1].Frame)

	// A breakpoint is taken while the ranks run.
	c.begin(Continue)
	c.breakAt("loop", "", 2)
	c.awaitRest(2)
	c.wantAt(2, "loop")
	c.breakAt("loop", "turn < 0", 1)
	c.Close()
	equal(t, "the gdbs", len(debugtest.Marked(mark, "--interpreter")), 0)

	// A breakpoint or a stop that had stayed behind would keep the job from its good end.
	debugtest.EndLoop(t, mark, program, end, 3)
}

func TestRankThatIsKilledWhileStopped(t *testing.T) {
	c := launch(t, mpitest.MPICH, inC, 2)
	process, err := os.FindProcess(c.state.Ranks[1].PID)
	check(t, err)
	check(t, process.Kill())
	c.await("its end", func() bool { return c.state.Ranks[1].Status == Ended })
}

func TestScriptAndSeveralPrograms(t *testing.T) {
	debugtest.Prepare(t)
	m := mpitest.MPICH
	first, second := m.Build(t, inC, "-O0"), m.Build(t, inFortran, "-O0")
	c := start(t, Job{Command: []string{m.Tool(t, "mpirun"), "-n", "1", first, ":", "-n", "1", second}})
	mentions(t, c.places(), "rank 0 stopped: at the start, in main (faults.c", "rank 1 stopped: at the start, in faults (faults.f90")
	c.Close()

	c = start(t, Job{Command: []string{"sh", "-c", m.Tool(t, "mpirun") + " -n 2 $PRVLENS_HOLD ./faults"}, Folder: filepath.Dir(first)})
	mentions(t, c.places(), "ranks 0-1 stopped: at the start")
}

func TestClearMessages(t *testing.T) {
	debugtest.Prepare(t)
	m := mpitest.MPICH
	command := m.Command(t, 2, m.Build(t, inC, "-g0"), "crash")
	wantFailure := func(job Job, parts ...string) {
		t.Helper()
		c := start(t, job)
		equal(t, "the phase", c.state.Phase, Failed)
		mentions(t, c.state.Note, parts...)
		c.Close()
	}
	wantFailure(Job{Command: command, Ranks: "5"}, "has 2 ranks", "--ranks 5")
	wantFailure(Job{Command: []string{"sh", "-c", "exit 3"}}, "status 3", "$PRVLENS_HOLD")

	c := start(t, Job{Command: command, Ranks: "1"})
	mentions(t, strings.Join(c.state.Warnings, "\n"), "faults was built without -g")
	c.move(Continue)
	equal(t, "a crash without lines", c.places(), "rank 1 crashed: SIGSEGV, segmentation fault, in fail < main")
	c.Close()

	c = start(t, Job{Command: m.Command(t, 1, m.Build(t, inC, "-O0", "-O2"))})
	mentions(t, strings.Join(c.state.Warnings, "\n"), "built with -O2")
	c.Close()

	oldGDB := filepath.Join(t.TempDir(), "gdb")
	check(t, os.WriteFile(oldGDB, []byte("#!/bin/sh\nexec gdb -ex 'set $_gdb_major = 10' \"$@\"\n"), 0o700))
	t.Setenv("PRVLENS_GDB", oldGDB)
	wantFailure(Job{Command: command, Ranks: "1"}, "older than version 11")

	t.Setenv("PRVLENS_GDB", "absent-gdb")
	wantFailure(Job{Command: command}, "absent-gdb was not found", "install it")
}

// BenchmarkGroupStep measures from the command until every one of 8 ranks has stopped and its stack is known.
// With values, it also reads all their locals, as the window does.
func BenchmarkGroupStep(b *testing.B) {
	for _, name := range []string{"stacks", "values"} {
		b.Run(name, func(b *testing.B) {
			c := launch(b, mpitest.OpenMPI, inC, 8, "loop", filepath.Join(b.TempDir(), "never"))
			c.runTo("loop")
			for b.Loop() {
				c.move(StepOver)
				if name == "values" {
					_, err := c.Values(b.Context(), ValuesQuestion{Scope: c.scope(), Locals: true})
					check(b, err)
				}
			}
		})
	}
}
