// Package room knows how much memory and disk the program may take.
package room

import "path/filepath"

// FreeDisk returns the bytes that a user can still write in a folder, which need
// not exist yet. It does not know of quotas.
func FreeDisk(path string) int64 {
	for {
		free, err := freeDisk(path)
		if err == nil {
			return free
		}
		parent := filepath.Dir(path)
		if parent == path {
			return 0
		}
		path = parent
	}
}
