package cache

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/base/room"
	_ "github.com/prvlens/prvlens/internal/dev/winetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, f Folder, size int) *Draft {
	t.Helper()
	d, err := f.Create()
	check(t, err)
	t.Cleanup(func() { _ = d.Close() })
	_, err = d.Write(make([]byte, size))
	check(t, err)
	return d
}

func age(t *testing.T, path string, by time.Duration) {
	t.Helper()
	check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func wantFiles(t *testing.T, want bool, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s exists: %v, want %v", path, err == nil, want)
		}
	}
}

func TestTrimKeepsTheRecentlyUsed(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	for i, key := range []string{"new", "middle", "old"} {
		check(t, create(t, f, 100).Publish(Key{Trace: key}))
		age(t, f.entryPath(Key{Trace: key}), time.Duration(i+1)*time.Hour)
	}
	used, err := f.Open(Key{Trace: "old"})
	check(t, err)
	check(t, used.Close())
	f.Trim(299, "")
	wantFiles(t, true, f.entryPath(Key{Trace: "new"}), f.entryPath(Key{Trace: "old"}))
	wantFiles(t, false, f.entryPath(Key{Trace: "middle"}))
}

func TestTrimRemovesOnlyAbandonedDrafts(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	live := create(t, f, 100)
	dead := create(t, f, 100)
	check(t, dead.File.Close())
	age(t, dead.Name(), 2*trimDraftAfter)
	f.Trim(0, "")
	wantFiles(t, true, live.Name())
	wantFiles(t, false, dead.Name())
	check(t, live.Close())
	wantFiles(t, false, live.Name())
}

// Where locks are local to a node, the live draft of another node looks unlocked.
func TestDraftOfAnotherNodeGoesOnlyByAge(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	draft := filepath.Join(f.Path, "prvlens-7-0123456789abcdef.draft")
	check(t, os.WriteFile(draft, []byte("blocks"), 0o600))
	f.Trim(0, "")
	check(t, f.Clear())
	wantFiles(t, true, draft)

	age(t, draft, time.Hour)
	f.Trim(0, "")
	wantFiles(t, true, draft)

	age(t, draft, 2*trimDraftAfter)
	f.Trim(0, "")
	wantFiles(t, false, draft)
}

func TestClearLeavesALiveDraft(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	live := create(t, f, 100)
	check(t, f.Clear())
	check(t, live.Publish(Key{Trace: "key"}))
	wantFiles(t, true, f.entryPath(Key{Trace: "key"}))
}

func TestOpenEntryOutlivesItsEviction(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	draft := create(t, f, 100)
	check(t, draft.Publish(Key{Trace: "key"}))
	check(t, draft.Close())
	file, err := f.Open(Key{Trace: "key"})
	check(t, err)
	defer file.Close()
	if runtime.GOOS != "windows" && file.Name() == f.entryPath(Key{Trace: "key"}) {
		t.Error("the entry is open by its own name, which another node may remove")
	}
	check(t, f.Remove(Key{Trace: "key"}))
	_, err = file.ReadAt(make([]byte, 100), 0)
	check(t, err)
	if runtime.GOOS == "windows" { // Some of its file systems keep the name of an open file.
		check(t, file.Close())
	}
	if left, _ := os.ReadDir(f.Path); len(left) > 0 {
		t.Errorf("the folder still has %v", left)
	}
}

func TestOpenEntryCanBeReplacedAndCleared(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	key := Key{Trace: "key"}
	var files []*os.File
	sizes := []int{100, 200}
	for _, size := range sizes {
		draft := create(t, f, size)
		check(t, draft.Publish(key))
		check(t, draft.Close())
		file, err := f.Open(key)
		check(t, err)
		files = append(files, file)
	}
	check(t, f.Clear())
	check(t, f.Clear())
	for i, file := range files {
		data, err := io.ReadAll(file)
		if err != nil || len(data) != sizes[i] {
			t.Errorf("read %d bytes of %d: %v", len(data), sizes[i], err)
		}
		check(t, file.Close())
	}
	if left, _ := os.ReadDir(f.Path); len(left) > 0 {
		t.Errorf("the folder still has %v", left)
	}
}

func TestLockTellsALiveDraftAtAnyAge(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	live := create(t, f, 100)
	age(t, live.Name(), 2*trimDraftAfter)
	dead := create(t, f, 100)
	check(t, dead.File.Close())
	check(t, f.Clear())
	wantFiles(t, true, live.Name())
	wantFiles(t, false, dead.Name())
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	other := filepath.Join(f.Path, "prvlens-notes.index")
	check(t, os.WriteFile(other, []byte("mine"), 0o600))
	check(t, create(t, f, 100).Publish(Key{Trace: "key"}))
	check(t, f.Clear())
	f.Trim(0, "")
	wantFiles(t, true, other)
	wantFiles(t, false, f.entryPath(Key{Trace: "key"}))
}

func TestSharedFolderMustBePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the temporary folder is the user's own")
	}
	f := Folder{Path: filepath.Join(t.TempDir(), "shared"), shared: true}
	check(t, create(t, f, 1).Publish(Key{Trace: "key"}))
	check(t, os.Chmod(f.Path, 0o777))
	if _, err := f.Create(); err == nil {
		t.Error("created a draft in a folder that all may write to")
	}
	if _, err := f.Open(Key{Trace: "key"}); err == nil {
		t.Error("opened an entry in a folder that all may write to")
	}
}

func TestLimit(t *testing.T) {
	for text, want := range map[string]int64{"0": 0, "500MB": 5e8, "1.5 gb": 15e8, "1GiB": 1 << 30} {
		t.Setenv("PRVLENS_CACHE_SIZE", text)
		if got, err := (Folder{}).Limit(); got != (Limit{Bytes: want, Chosen: true}) || err != nil {
			t.Errorf("%q: got %d and the error %v, want %d", text, got.Bytes, err, want)
		}
	}
}

func TestDefaultLimitFollowsTheDisk(t *testing.T) {
	t.Setenv("PRVLENS_CACHE_SIZE", "")
	f := Folder{Path: filepath.Join(t.TempDir(), "not", "yet")}
	limit, err := f.Limit()
	check(t, err)
	if free := room.FreeDisk(f.Path); limit.Chosen || limit.Bytes < free/4 || limit.Bytes >= free {
		t.Errorf("with %d bytes free, the limit is %+v", free, limit)
	}
}

func TestTrimSparesTheIndexInUse(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	used, other := Key{Trace: "used"}, Key{Trace: "other"}
	check(t, create(t, f, 100).Publish(used))
	check(t, create(t, f, 70).Publish(other))
	age(t, f.entryPath(used), 2*expiry)
	if evicted := f.Trim(10, used.Trace); evicted != 70 {
		t.Errorf("%d bytes were evicted, want 70", evicted)
	}
	wantFiles(t, true, f.entryPath(used))
	f.Trim(1000, "")
	wantFiles(t, false, f.entryPath(used), f.entryPath(other))
}

func TestResultsGoWithTheirIndex(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	keys := []Key{{Trace: "old", Result: "table"}, {Trace: "new"}, {Trace: "new", Result: "table"}, {Trace: "old"}}
	for i, key := range keys {
		check(t, create(t, f, 100).Publish(key))
		age(t, f.entryPath(key), time.Duration(i)*time.Hour)
	}
	f.Trim(350, "")
	wantFiles(t, true, f.entryPath(keys[1]), f.entryPath(keys[2]))
	wantFiles(t, false, f.entryPath(keys[0]), f.entryPath(keys[3]))
}
