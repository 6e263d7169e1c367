package snapshot

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// maxCopy bounds the bytes of stack that are copied, and with them the pause.
	maxCopy = 128 << 10
	// redZone is the part below the stack pointer that a function may use without moving it.
	redZone = 128
	// stopTimeout is how long a thread may take to stop.
	stopTimeout = 5 * time.Second
)

// stopSlots bounds the threads that are being stopped, since each takes one of ours.
var stopSlots = make(chan struct{}, 512)

// A threadCopy is what is needed to unwind a thread later.
type threadCopy struct {
	tid       int
	state     State
	registers registers
	base      uint64 // the address of stack
	stack     []byte
	pause     time.Duration // 0 if the thread was not stopped
	err       error
}

// copyThreads copies the threads of a process, the first one first.
func copyThreads(ctx context.Context, pid int) []*threadCopy {
	threads := []*threadCopy{{tid: pid}}
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid)) // Copying the first thread tells why.
	for _, entry := range entries {
		if tid, err := strconv.Atoi(entry.Name()); err == nil && tid != pid {
			threads = append(threads, &threadCopy{tid: tid})
		}
	}
	var copiers sync.WaitGroup
	for _, t := range threads {
		copiers.Go(func() { t.err = t.copy(ctx) })
	}
	copiers.Wait()
	return threads
}

func (t *threadCopy) copy(ctx context.Context) error {
	state, _, _ := strings.Cut(statusField(t.tid, "State"), " ")
	t.state = State(state)
	if state == "" || state == "Z" {
		return ErrEnded
	}
	if t.state != running && t.copyAsleep() {
		return nil
	}
	copied, pause, err := whileStopped(ctx, t.tid, func(r registers) threadCopy { return copyOf(t.tid, r) })
	t.take(copied)
	t.pause = pause
	return err
}

func (t *threadCopy) take(copied threadCopy) {
	t.registers = copied.registers
	t.base = copied.base
	t.stack = copied.stack
}

// buffers has room for the largest copy. Most stacks need a small part of that.
var buffers = sync.Pool{New: func() any { return new([maxCopy]byte) }}

func copyOf(tid int, r registers) threadCopy {
	buffer := buffers.Get().(*[maxCopy]byte)
	defer buffers.Put(buffer)
	base := r[machine.stackPointer] - redZone
	length := readMemory(tid, base, buffer[:]) // It ends early at the end of the stack.
	return threadCopy{registers: r, base: base, stack: slices.Clone(buffer[:length])}
}

// copyAsleep copies a thread without stopping it, where a stop would not come or would do harm: it
// ends some system calls with EINTR, which a program may not expect. The kernel then tells only
// two registers, which are not always enough to find all callers.
func (t *threadCopy) copyAsleep() (isCopied bool) {
	const minFields = 3 // the call's number, the stack pointer and the program counter
	before := readProc(t.tid, "syscall")
	fields := strings.Fields(before)
	if len(fields) < minFields {
		return false
	}
	call, _ := strconv.Atoi(fields[0])
	if t.state != Uninterruptible && !slices.Contains(machine.fragileCalls, call) {
		return false
	}
	sp, _ := strconv.ParseUint(fields[len(fields)-2], 0, 64)
	pc, _ := strconv.ParseUint(fields[len(fields)-1], 0, 64)
	t.take(copyOf(t.tid, registers{machine.stackPointer: sp, machine.programCounter: pc}))
	return len(t.stack) > 0 && readProc(t.tid, "syscall") == before
}

// whileStopped stops a thread, calls use with its registers, and lets it run on. If the thread is
// slow to stop, whileStopped returns early, and the thread is still let go when it does stop.
func whileStopped[T any](ctx context.Context, tid int, use func(registers) T) (none T, pause time.Duration, _ error) {
	type outcome struct {
		value T
		pause time.Duration
		err   error
	}
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	notStopped := fmt.Errorf("it did not stop within %v; it may be waiting in the kernel, as for a file system", stopTimeout)
	select {
	case stopSlots <- struct{}{}:
	case <-ctx.Done():
		return none, 0, notStopped
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		o.pause, o.err = hold(tid, func(r registers) { o.value = use(r) })
		<-stopSlots
		done <- o
	}()
	select {
	case o := <-done:
		return o.value, o.pause, o.err
	case <-ctx.Done():
		return none, 0, notStopped
	}
}

// readProc returns a file of a thread, or "" if that cannot be read.
func readProc(tid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/%s", tid, tid, name))
	return string(text)
}

func statusField(tid int, name string) string {
	_, rest, _ := strings.Cut(readProc(tid, "status"), "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}
