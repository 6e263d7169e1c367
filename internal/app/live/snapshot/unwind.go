package snapshot

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"

	"github.com/go-delve/delve/pkg/dwarf/frame"
	"github.com/go-delve/delve/pkg/dwarf/op"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// maxFrames ends the walk of a runaway recursion.
const maxFrames = 1024

// registers has the values that are known, by DWARF's numbers.
type registers map[uint64]uint64

// A processor has what differs between x86-64 and Arm.
type processor struct {
	stackPointer, programCounter uint64
	// addressBits is how many bits of a return address are the address. The rest may be a signature.
	addressBits int
	// hasLinkRegister is set if a call leaves its return address in a register.
	hasLinkRegister bool
	// savedRegisters has those that a function must give back to its caller unchanged.
	savedRegisters []uint64
	// fragileCalls has the system calls that a stop ends with EINTR, as signal(7) lists them.
	fragileCalls []int
}

// A memory fills a buffer from an address, and reports whether it could.
type memory func(address uint64, buffer []byte) bool

func (m memory) word(address uint64) (_ uint64, found bool) {
	var word [pointerSize]byte
	found = m(address, word[:])
	return binary.LittleEndian.Uint64(word[:]), found
}

// A walk has the places of a stack's frames, from the innermost.
type walk struct {
	locations []location
	registers []registers // at each location
	isWhole   bool
	// isOfCopy is set if the walk has needed nothing but the thread's copy.
	isOfCopy bool
}

// unwindThread walks the copy of a thread. Large local arrays may push the outer frames beyond the
// copy. The thread is then stopped again and walked in place, which is quick as the files have been read.
func (s *addressSpace) unwindThread(ctx context.Context, t *threadCopy) walk {
	live := func(address uint64, buffer []byte) bool { return readMemory(t.tid, address, buffer) == len(buffer) }
	isBeyondCopy := false
	w := s.unwind(t.registers, func(address uint64, buffer []byte) bool {
		if offset := address - t.base; offset < uint64(len(t.stack)) && copy(buffer, t.stack[offset:]) == len(buffer) {
			return true
		}
		isBeyondCopy = true
		return live(address, buffer)
	})
	w.isOfCopy = !isBeyondCopy
	if w.isOfCopy || t.pause == 0 { // A thread that was not stopped is asleep, and its stack stands still.
		return w
	}
	// If the stop comes too late, the files are in other use by then, so the walk must not begin.
	turn := make(chan struct{}, 1)
	turn <- struct{}{}
	again, pause, err := whileStopped(ctx, t.tid, func(r registers) walk {
		if _, isWanted := <-turn; !isWanted {
			return walk{}
		}
		defer func() { turn <- struct{}{} }()
		return s.unwind(r, live)
	})
	<-turn
	close(turn)
	if err != nil {
		return walk{locations: w.locations[:1]}
	}
	t.pause += pause
	return again
}

func (s *addressSpace) unwind(r registers, read memory) (w walk) {
	isInterrupted := true // The frame has made no call.
	for len(w.locations) < maxFrames {
		address := r[machine.programCounter]
		if !isInterrupted {
			address-- // A return address may be in the next line, or the next function.
		}
		place := s.locate(address)
		w.locations = append(w.locations, place)
		w.registers = append(w.registers, r)
		rule := place.file.ruleAt(place.address)
		if rule == nil {
			return w
		}
		isInRegister := machine.hasLinkRegister && isInterrupted
		if rule.Regs[rule.RetAddrReg].Rule == frame.RuleUndefined && !isInRegister {
			w.isWhole = true
			return w
		}
		caller, found := rule.callerOf(r, read)
		// Stacks grow downwards, but a handler may have one of its own.
		if !found || caller[machine.stackPointer] < r[machine.stackPointer] && !rule.isSignalFrame {
			return w
		}
		if caller[machine.programCounter] == 0 {
			w.isWhole = true
			return w
		}
		r = caller
		isInterrupted = rule.isSignalFrame
	}
	return w
}

// callerOf returns the registers as they will be when a frame has returned.
func (u *rule) callerOf(r registers, read memory) (caller registers, found bool) {
	base, found := evaluate(u.CFA, 0, r, read)
	if !found {
		return nil, false
	}
	caller = maps.Clone(r)
	caller[machine.stackPointer] = base
	for number, rule := range u.Regs {
		// Delve also says "undefined" of a register that has been restored.
		if rule.Rule == frame.RuleUndefined || rule.Rule == frame.RuleSameVal {
			continue
		}
		delete(caller, number)
		if value, found := evaluate(rule, base, r, read); found {
			caller[number] = value
		}
	}
	address, found := caller[u.RetAddrReg]
	caller[machine.programCounter] = address & (^uint64(0) >> (64 - machine.addressBits))
	return caller, found
}

// evaluate returns the value of a rule, in a frame whose canonical address is base.
func evaluate(rule frame.DWRule, base uint64, r registers, read memory) (value uint64, found bool) {
	switch rule.Rule {
	case frame.RuleCFA, frame.RuleRegister:
		value, found = r[rule.Reg]
		return value + uint64(rule.Offset), found
	case frame.RuleOffset:
		return read.word(base + uint64(rule.Offset))
	case frame.RuleValOffset:
		return base + uint64(rule.Offset), true
	case frame.RuleExpression, frame.RuleValExpression:
		value, err := execute(rule.Expression, base, r, read)
		if err != nil || rule.Rule == frame.RuleValExpression {
			return value, err == nil
		}
		return read.word(value)
	}
	return 0, false
}

// execute runs a DWARF expression, which begins with the frame's address on its stack.
func execute(expression []byte, base uint64, r registers, read memory) (_ uint64, err error) {
	defer panics.Catch(&err)
	known := op.DwarfRegisters{ByteOrder: binary.LittleEndian}
	for number, value := range r {
		known.AddReg(number, op.DwarfRegisterFromUint64(value))
	}
	program := binary.LittleEndian.AppendUint64([]byte{byte(op.DW_OP_const8u)}, base)
	value, _, err := op.ExecuteStackProgram(known, append(program, expression...), pointerSize, func(buffer []byte, address uint64) (int, error) {
		if !read(address, buffer) {
			return 0, errors.New("the address is not mapped")
		}
		return len(buffer), nil
	})
	return uint64(value), err
}
