//go:build linux

package workbench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// attach picks a job in the list that is coming up.
func (r *rig) attach(pid int) {
	r.await("the list of jobs", func() bool { return r.window.Canvas().Overlays().Top() != nil && len(r.status.jobs) == 0 })
	r.enter(fmt.Sprint("process ", pid))
	r.await("the stacks", func() bool { return r.attached != nil && !r.attached.Busy() })
}

func (r *rig) lookAgain() {
	r.press("Look again")
	r.await("the stacks", func() bool { return !r.attached.Busy() })
}

func (r *rig) momentOfJob() (text string) {
	for _, p := range r.attached.Moment.Paragraphs {
		text += strings.TrimSpace(p.Lead+" "+p.Text) + "\n"
	}
	return text
}

func TestAttachFindsADeadlock(t *testing.T) {
	const mpi, source = mpitest.OpenMPI, "deadlock.c"
	mpitest.WithoutSlurm(t)
	program := mpi.Build(t, source)
	pid := mpi.Start(t, 3, program)
	receive, callOfReduce := mpitest.Line(t, source, "receive"), mpitest.Line(t, source, "call of reduce")
	r := start(t, t.TempDir(), 1)
	r.keys("Ctrl+Shift+A")
	r.attach(pid)
	contains(t, "the Moment panel", r.momentOfJob(), "rank 2: PID", fmt.Sprintf("MPI_Recv\n%s:%d exchange\n", source, receive), "ranks 0-1: ")
	text := r.attached.Source
	equal(t, "the marked line", text.List.Marked+1, receive)
	equal(t, "the ranks at the receive", text.Lines[receive-1].Here, []int{2})
	equal(t, "the ranks within reduce", text.Lines[callOfReduce-1].Within, []int{0, 1})

	moment := r.attached.Moment
	frame := slices.IndexFunc(moment.Paragraphs, func(p pane.Paragraph) bool { return p.Lead == source+":"+strconv.Itoa(callOfReduce) })
	r.click(middle(moment.Surface, moment.Area(frame)))
	equal(t, "the marked line after a click", text.List.Marked+1, callOfReduce)

	r.press("Source folder…")
	r.enter(filepath.Dir(r.write(source, "moved")))
	r.await("the source", func() bool { return !r.attached.Busy() })
	equal(t, "the text from the source folder", text.Lines[0].Text, "moved")

	r.command("Open Demo")
	r.await("the demo", r.isLoaded)
	r.settle()
	_ = syscall.Kill(pid, syscall.SIGTERM)
	r.await("the job's end", func() bool { return syscall.Kill(pid, 0) != nil })
	r.lookAgain()
	contains(t, "the Moment panel of an ended job", r.momentOfJob(), "there is no process", "Earlier, deadlock: 3 ranks", "MPI_Recv")
	r.press("Detach")
	if _, isShown := r.user.Find("Look again"); isShown || !r.isLoaded() {
		t.Error("detaching must leave just the trace")
	}
}

func TestAttachOnAnotherHost(t *testing.T) {
	const mpi, source = mpitest.MPICH, "deadlock.f90"
	if _, err := os.Stat("/proc/sys/kernel/yama"); err == nil && os.Geteuid() != 0 {
		t.Skip("Yama may keep the engine from looking into the ranks")
	}
	mpitest.WithoutSlurm(t)
	pid := mpi.Start(t, 3, mpi.Build(t, source))
	remotetest.Start(t)
	t.Cleanup(engine.HostNamed(remotetest.Host).Disconnect)
	r := start(t, t.TempDir(), 1)
	r.keys("Ctrl+Shift+A")
	r.await("the list of jobs", func() bool { return r.window.Canvas().Overlays().Top() != nil })
	r.enter("On another host")
	r.enter(remotetest.Host)
	r.attach(pid)
	contains(t, "the title", r.window.Title(), " on "+remotetest.Host)
	line := r.attached.Source.Lines[mpitest.Line(t, source, "receive")-1]
	contains(t, "the line of the receive", line.Text, "call MPI_Recv")
	equal(t, "its ranks", line.Here, []int{2})
}
