package cache

import "os"

// Refresh makes the entries that other nodes have published visible on this one. An NFS
// client remembers for a while that a name was absent, unless its folder is opened.
func (f Folder) Refresh() {
	if folder, err := os.Open(f.Path); err == nil {
		_ = folder.Close() // It was not even read.
	}
}
