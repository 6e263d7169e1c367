package cache

import (
	"os"
	"path/filepath"
	"sync"
	"time"
)

// ClaimLapse is how long a claim outlives a program that was killed or stopped. Tests lower it.
var ClaimLapse = 10 * time.Second

// Claim tells the programs that share the folder that this one is making an entry,
// unless another has said so. The claim holds until it is released.
//
// Claims only save work, since two programs that make an entry make the same one.
// So a folder that takes no claim grants them all, and clocks that differ do no harm.
func (f Folder) Claim(key Key) (release func(), ok bool) {
	if f.IsClaimed(key) {
		return nil, false
	}
	if f.make() != nil {
		return func() {}, true
	}
	path := f.claimPath(key)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return func() {}, !f.IsClaimed(key)
	}
	_ = file.Close() // The file is empty.

	released := make(chan struct{})
	var renewing sync.WaitGroup
	ticker := time.NewTicker(ClaimLapse / 10)
	renewing.Go(func() { renew(path, ticker, released) })
	return func() {
		close(released)
		renewing.Wait()     // Windows does not remove a file while its time is being set.
		_ = os.Remove(path) // If this fails, the claim lapses.
	}, true
}

// renew keeps the time of a claim's file recent.
func renew(path string, ticker *time.Ticker, released <-chan struct{}) {
	defer ticker.Stop()
	for {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // If this fails, the claim lapses.
		select {
		case <-ticker.C:
		case <-released:
			return
		}
	}
}

// IsClaimed reports whether a program is making an entry. It removes a claim that has lapsed.
func (f Folder) IsClaimed(key Key) bool {
	path := f.claimPath(key)
	// Opening the file makes an NFS client ask the server, and not its own cache.
	// Opened through a Root, it may be removed meanwhile on Windows too.
	file, err := os.OpenInRoot(filepath.Split(path))
	if err != nil {
		return false
	}
	info, err := file.Stat()
	_ = file.Close() // It was only read.
	if err == nil && time.Since(info.ModTime()).Abs() < ClaimLapse {
		return true
	}
	_ = os.Remove(path) // Another program may have been faster.
	return false
}

// claimPath is named like a draft's, so a claim that nobody asks for again is removed like one.
func (f Folder) claimPath(key Key) string {
	return filepath.Join(f.Path, "prvlens-0-"+digest(filepath.Base(f.entryPath(key)))+".draft")
}
