package chrome

import "testing"

// SetChunkSize changes the size of chunks until the test ends.
func SetChunkSize(t testing.TB, size int) {
	before := chunkSize
	chunkSize = size
	t.Cleanup(func() { chunkSize = before })
}
