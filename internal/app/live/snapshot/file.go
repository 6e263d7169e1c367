package snapshot

import (
	"debug/elf"
	"slices"
	"strings"

	"github.com/go-delve/delve/pkg/dwarf/frame"

	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/symbols"
)

const pointerSize = 8

// An objectFile is an executable or a library.
type objectFile struct {
	name      string
	segments  []elf.ProgHeader
	functions frame.FrameDescriptionEntries
	names     *symbols.Table // may be nil

	// Ranks are at the same few addresses, so what was found for each is kept.
	rules  map[uint64]*rule
	frames map[uint64]stack.Stack
}

// A rule says how to find the registers of a function's caller.
type rule struct {
	*frame.FrameContext
	// isSignalFrame marks the code to which a signal's handler returns. What lies beyond was interrupted, and has made no call.
	isSignalFrame bool
}

func (f *objectFile) read(contents *elf.File) (err error) {
	defer panics.Catch(&err) // Delve's parser panics on a damaged table.
	f.rules = map[uint64]*rule{}
	f.frames = map[uint64]stack.Stack{}
	for _, segment := range contents.Progs {
		if segment.Type == elf.PT_LOAD {
			f.segments = append(f.segments, segment.ProgHeader)
		}
	}
	f.names = symbols.Read(contents)
	// Code that was built without unwind tables has the second, if it was built with -g.
	for _, name := range []string{".eh_frame", ".debug_frame"} {
		section := contents.Section(name)
		if section == nil {
			continue
		}
		data, err := section.Data()
		if err != nil {
			return err
		}
		functions, err := frame.Parse(data, contents.ByteOrder, 0, pointerSize, section.Addr)
		if err != nil {
			return err
		}
		f.functions = f.functions.Append(functions)
	}
	return nil
}

// addressOf returns the address that the file gives to one of its bytes.
func (f *objectFile) addressOf(offset uint64) uint64 {
	for _, s := range f.segments {
		if s.Off <= offset && offset < s.Off+s.Filesz {
			return offset - s.Off + s.Vaddr
		}
	}
	return offset
}

// ruleAt returns nil if the file has no rule for an address.
func (f *objectFile) ruleAt(address uint64) *rule {
	if f == nil {
		return nil
	}
	if r, isKnown := f.rules[address]; isKnown {
		return r
	}
	function, err := f.functions.FDEForPC(address)
	if err != nil {
		return nil
	}
	if machine.hasLinkRegister {
		dropSigning(function)
	}
	f.rules[address] = nil
	if context, err := establish(function, address); err == nil {
		f.rules[address] = &rule{FrameContext: context, isSignalFrame: strings.Contains(function.CIE.Augmentation, "S")}
	}
	return f.rules[address]
}

func establish(function *frame.FrameDescriptionEntry, address uint64) (_ *frame.FrameContext, err error) {
	defer panics.Catch(&err)
	return function.EstablishFrame(address)
}

// dropSigning removes Arm's marks of where the return address is signed, which Delve refuses.
// They can go, since every return address has its signature masked off.
func dropSigning(function *frame.FrameDescriptionEntry) {
	const negateReturnAddressState = 0x2d
	padding := make([]byte, pointerSize)
	for i, code := range function.Instructions {
		if code != negateReturnAddressState {
			continue
		}
		// The same byte may be an operand. It is an instruction if the program up to it fails.
		trial := *function
		trial.Instructions = slices.Concat(function.Instructions[:i+1], padding)
		if _, err := establish(&trial, function.End()); err != nil {
			function.Instructions[i] = frame.DW_CFA_nop
		}
	}
}

func (f *objectFile) framesAt(address uint64) stack.Stack {
	frames, isKnown := f.frames[address]
	if !isKnown {
		frames = stack.At(f.names, f.name, address)
	}
	if f.frames != nil {
		f.frames[address] = frames
	}
	return frames
}
