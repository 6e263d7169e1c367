package store

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages advises the kernel to back a slab with huge pages, if it is
// large enough to hold one. Go aligns so large a slice to a page, as madvise needs.
func preferHugePages(words []int64) {
	const hugePage = 2 << 20
	size := 8 * len(words)
	if size < 2*hugePage {
		return
	}
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), size)
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // The kernel is free to refuse.
}
