package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// The temporary folder is the user's own here.
func isPrivate(fs.FileInfo) bool { return true }

// tryLock locks a file until it is closed, unless it is locked already.
func tryLock(file *os.File) (free bool, err error) {
	// A lock keeps others from reading its bytes, so it lies far behind the data.
	place := windows.Overlapped{OffsetHigh: 1 << 30}
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err = windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &place)
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

// openPinned opens a file so that others may still rename and remove it.
func openPinned(path, _ string) (*os.File, error) {
	return os.OpenInRoot(filepath.Split(path))
}

// renamePinned renames an open file. Windows does not replace one that is open, so that is removed first.
func renamePinned(from, to, _ string) error {
	_ = remove(to) // There is seldom one, and the error of the rename says more.
	return os.Rename(from, to)
}

// remove frees an entry's name at once. Some file systems keep the name of a
// removed file until it is closed, so the entry first takes that of a draft.
func remove(path string) error {
	spare := Folder{Path: filepath.Dir(path)}.newDraftPath()
	if filepath.Ext(path) == ".draft" || os.Rename(path, spare) != nil {
		return os.Remove(path)
	}
	return os.Remove(spare)
}

// fileBasicInfo is FILE_BASIC_INFO of Windows.
type fileBasicInfo struct {
	created, accessed, written, changed int64
	attributes                          uint32
}

// Identity returns a text that changes whenever a file is written or replaced,
// even by a tool that restores its size and modification time.
func Identity(file *os.File) (string, error) {
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	var basic fileBasicInfo
	// A file system that does not answer leaves the size and the modification time.
	_ = windows.GetFileInformationByHandleEx(windows.Handle(file.Fd()), windows.FileBasicInfo,
		(*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), basic.changed), nil
}
