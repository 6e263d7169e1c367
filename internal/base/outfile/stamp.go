package outfile

import (
	"path/filepath"
	"time"
)

// A Stamp identifies a file to another machine. Device numbers and mount points
// differ between the machines that share a file system, but a file's own name,
// size and time do not. A copy that keeps all three counts as the same file.
type Stamp struct {
	Name     string // as the user knows it, for messages
	Base     string // the last part of its path, with links followed
	Size     int64
	Modified int64 // in Unix nanoseconds
}

// Stamps returns the stamps of the existing files among those that [Protect] would protect.
func Stamps(paths ...string) []Stamp { return stampsOf(resolve(paths)) }

// ProtectedStamps returns the stamps of all protected files, for another
// machine that is about to write on behalf of this one.
func ProtectedStamps() []Stamp {
	var stamps []Stamp
	for _, set := range protectedSets() {
		stamps = append(stamps, stampsOf(set.local)...)
		stamps = append(stamps, set.remote...)
	}
	return stamps
}

func stampsOf(inputs []input) []Stamp {
	var stamps []Stamp
	for _, in := range inputs {
		if in.isFile() {
			stamps = append(stamps, in.stamp())
		}
	}
	return stamps
}

func (in input) stamp() Stamp {
	return Stamp{Name: in.name, Base: filepath.Base(in.path), Size: in.info.Size(), Modified: in.info.ModTime().UnixNano()}
}

// Matches reports whether two stamps are of one file.
func (s Stamp) Matches(other Stamp) bool {
	if s.Base != other.Base || s.Size != other.Size {
		return false
	}
	// Some mounts, such as sshfs, show only whole seconds.
	const second = int64(time.Second)
	if s.Modified%second == 0 || other.Modified%second == 0 {
		return s.Modified/second == other.Modified/second
	}
	return s.Modified == other.Modified
}
