//go:build amd64 || arm64

package snapshot

import (
	"errors"
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// hold stops a thread, calls use with its registers, and lets it run on.
// The pause is an upper bound: it begins as the stop is asked for.
func hold(tid int, use func(registers)) (pause time.Duration, err error) {
	runtime.LockOSThread() // Only the thread that has attached may use ptrace.
	defer runtime.UnlockOSThread()
	switch err := unix.PtraceSeize(tid); {
	case errors.Is(err, unix.ESRCH):
		return 0, ErrEnded
	case err != nil:
		return 0, whyRefused(tid)
	}
	begin := time.Now()
	_ = unix.PtraceInterrupt(tid) // It fails only for a thread that is ending, which the wait then shows.
	signal, isStopped := awaitStop(tid)
	defer func() {
		release(tid, signal)
		pause = time.Since(begin)
	}()
	defer panics.Catch(&err)
	if !isStopped {
		return 0, ErrEnded
	}
	r, err := readRegisters(tid)
	switch {
	case errors.Is(err, unix.ESRCH):
		return 0, ErrEnded
	case err != nil:
		return 0, fmt.Errorf("its registers cannot be read: %w", err)
	}
	use(r)
	return 0, nil
}

// awaitStop waits until a thread stops or ends. If it has stopped on its way to a signal, that is returned.
func awaitStop(tid int) (signal uintptr, isStopped bool) {
	var info unix.Siginfo
	// WNOWAIT leaves such a signal with the kernel, which then still delivers it if we are killed.
	for errors.Is(unix.Waitid(unix.P_PID, tid, &info, unix.WEXITED|unix.WSTOPPED|unix.WNOWAIT|unix.WALL, nil), unix.EINTR) {
	}
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_GETSIGINFO, uintptr(tid), 0, uintptr(unsafe.Pointer(&info)), 0, 0)
	if errno != 0 || info.Code>>8 == unix.PTRACE_EVENT_STOP {
		return 0, errno == 0
	}
	return uintptr(info.Signo), true
}

// release lets a thread run on, with the signal that it was about to get.
func release(tid int, signal uintptr) {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_DETACH, uintptr(tid), 0, signal, 0, 0)
	if errno == 0 {
		return
	}
	// The thread has been killed. Its parent learns of that only once we have.
	for {
		if _, err := unix.Wait4(tid, nil, unix.WALL, nil); !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

// readMemory fills a buffer from a thread's memory as far as that is mapped, and returns how far.
func readMemory(tid int, address uint64, buffer []byte) int {
	local := []unix.Iovec{{Base: &buffer[0], Len: uint64(len(buffer))}}
	remote := []unix.RemoteIovec{{Base: uintptr(address), Len: len(buffer)}}
	length, _ := unix.ProcessVMReadv(tid, local, remote, 0) // Nothing was read then.
	return max(0, length)
}
