package snapshot

import (
	"github.com/go-delve/delve/pkg/dwarf/regnum"
	"golang.org/x/sys/unix"
)

var machine = processor{
	stackPointer: regnum.AMD64_Rsp, programCounter: regnum.AMD64_Rip, addressBits: 64,
	savedRegisters: []uint64{regnum.AMD64_Rbx, regnum.AMD64_Rbp, regnum.AMD64_R12, regnum.AMD64_R13, regnum.AMD64_R14, regnum.AMD64_R15},
	fragileCalls: []int{
		unix.SYS_EPOLL_WAIT, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP,
		unix.SYS_RT_SIGTIMEDWAIT, unix.SYS_IO_GETEVENTS, unix.SYS_IO_URING_ENTER,
	},
}

func readRegisters(tid int) (registers, error) {
	var r unix.PtraceRegs
	err := unix.PtraceGetRegs(tid, &r)
	all := registers{}
	for number, value := range []uint64{
		r.Rax, r.Rdx, r.Rcx, r.Rbx, r.Rsi, r.Rdi, r.Rbp, r.Rsp, r.R8, r.R9, r.R10, r.R11, r.R12, r.R13, r.R14, r.R15, r.Rip,
	} {
		all[uint64(number)] = value
	}
	return all, err
}
