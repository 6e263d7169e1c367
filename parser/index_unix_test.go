//go:build linux || darwin

package parser_test

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/prvlens/prvlens/parser"
)

func TestKillInMidBuild(t *testing.T) {
	const variable = "PRVLENS_TEST_DIE_LOADING"
	if path := os.Getenv(variable); path != "" {
		_, err := parser.Open(t.Context(), path, parser.Options{Progress: func(done, total int64) {
			if done > total*3/4 {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
		}})
		t.Fatalf("survived, with the error %v", err)
	}
	s := newSite(t)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+s.path)
	wantError(t, child.Run(), "killed")
	if left := s.entries(s.cache, 1)[0]; !left.Draft || left.Size == 0 {
		t.Fatalf("the killed program left %+v", left)
	}
	s.want(largeText(), true)
	s.entries(s.cache, 1)
}

// fillDisks makes every write past a file's first kilobytes fail.
func fillDisks(t *testing.T) (makeRoom func()) {
	var before syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 200_000, Max: before.Max}))
	makeRoom = func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before) }
	t.Cleanup(makeRoom)
	return makeRoom
}

func TestFullCacheFallsBack(t *testing.T) {
	skipIfShort(t)
	// The limit would also stop the log of files that go test keeps, so a child takes it.
	const variable = "PRVLENS_TEST_FULL_DISK"
	if os.Getenv(variable) == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	s := newSite(t)
	makeRoom := fillDisks(t)
	_, err := s.openDuring(func() {})
	wantError(t, err, "no folder takes the index; set PRVLENS_CACHE")
	s.entries(s.fallback, 0)

	tr, err := parser.Open(t.Context(), s.path, parser.Options{Progress: func(_, _ int64) {
		if drafts, _ := s.fallback.Entries(); len(drafts) > 0 {
			makeRoom()
		}
	}})
	check(t, err)
	wantSame(t, tr, largeText())
	check(t, tr.Close())
	s.entries(s.cache, 0)
	s.want(largeText(), false)
}

// pipe turns the trace file into a pipe that gives text and then calls finish.
func (s *site) pipe(text string, finish func()) {
	check(s, os.Remove(s.path))
	check(s, syscall.Mkfifo(s.path, 0o600))
	go func() {
		if file, err := os.OpenFile(s.path, os.O_WRONLY, 0); err == nil {
			_, _ = io.WriteString(file, text) // the reader notices a failure
			finish()
			_ = file.Close()
		}
	}()
}

func TestPipeLeavesNoIndex(t *testing.T) {
	s := newSite(t)
	s.pipe(largeText(), func() {})
	s.want(largeText(), true)
	s.entries(s.cache, 0)
}
