//go:build !linux || !(amd64 || arm64)

package snapshot

import (
	"errors"
	"time"
)

var machine processor

func hold(int, func(registers)) (time.Duration, error) {
	return 0, errors.New("reading stacks needs Linux on x86-64 or 64-bit Arm")
}

func readMemory(int, uint64, []byte) int { return 0 }
