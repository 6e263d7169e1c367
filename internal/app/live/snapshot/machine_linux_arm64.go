package snapshot

import (
	"debug/elf"

	"github.com/go-delve/delve/pkg/dwarf/regnum"
	"golang.org/x/sys/unix"
)

var machine = processor{
	stackPointer: regnum.ARM64_SP, programCounter: regnum.ARM64_PC, addressBits: 48, hasLinkRegister: true,
	savedRegisters: []uint64{19, 20, 21, 22, 23, 24, 25, 26, 27, 28},
	fragileCalls: []int{
		unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP,
		unix.SYS_RT_SIGTIMEDWAIT, unix.SYS_IO_GETEVENTS, unix.SYS_IO_URING_ENTER,
	},
}

func readRegisters(tid int) (registers, error) {
	var r unix.PtraceRegsArm64
	err := unix.PtraceGetRegSetArm64(tid, int(elf.NT_PRSTATUS), &r)
	all := registers{regnum.ARM64_SP: r.Sp, regnum.ARM64_PC: r.Pc}
	for number, value := range r.Regs {
		all[uint64(number)] = value
	}
	return all, err
}
