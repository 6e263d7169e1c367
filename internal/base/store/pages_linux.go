package store

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func preferHugePages(words []int64) {
	const hugePage = 2 << 20
	if size := 8 * len(words); size >= 2*hugePage { // Go aligns so large a slice to a page
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), size), unix.MADV_HUGEPAGE) // only advice
	}
}
