package snapshot

import (
	"encoding/binary"
	"hash/fnv"
	"slices"
)

// digestVariables returns a digest of the registers and the stack of the functions that have called MPI, or else 0.
// Those stand still while a call blocks, whereas a loop that repeats the call usually counts or computes in them.
func digestVariables(t *threadCopy, w walk) uint64 {
	caller := callerOfMPI(w)
	if !w.isOfCopy || !w.isWhole || caller == 0 || caller == len(w.locations) {
		return 0
	}
	begin := w.registers[caller][machine.stackPointer] - t.base
	end := w.registers[len(w.registers)-1][machine.stackPointer] - t.base
	if begin > end || end > uint64(len(t.stack)) {
		return 0
	}
	state := slices.Clone(t.stack[begin:end])
	for _, number := range machine.savedRegisters {
		value, isKnown := w.registers[caller][number]
		if !isKnown {
			return 0
		}
		state = binary.LittleEndian.AppendUint64(state, value)
	}
	digest := fnv.New64a()
	_, _ = digest.Write(state) // A hash never fails.
	return digest.Sum64()
}

// callerOfMPI returns the position that follows the outermost location in MPI, or 0 if there is none.
func callerOfMPI(w walk) int {
	for i, l := range slices.Backward(w.locations) {
		if l.file != nil && l.file.framesAt(l.address).InMPI() {
			return i + 1
		}
	}
	return 0
}
