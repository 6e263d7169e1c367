package store

import (
	"bytes"
	"sync"
)

// Memory is a [File] for a trace too small to deserve an index file.
type Memory struct {
	mu   sync.RWMutex
	data []byte
}

// Write appends p.
func (m *Memory) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.data = append(m.data, p...)
	return len(p), nil
}

// ReadAt implements io.ReaderAt.
func (m *Memory) ReadAt(p []byte, offset int64) (int, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return bytes.NewReader(m.data).ReadAt(p, offset)
}

// Close does nothing: the memory goes with its last reader.
func (m *Memory) Close() error { return nil }
