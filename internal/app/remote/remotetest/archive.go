package remotetest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Archive writes a program into an archive that is laid out like a release's.
func Archive(t testing.TB, path string, program []byte) {
	t.Helper()
	var packed bytes.Buffer
	zipper, levelErr := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	files := tar.NewWriter(zipper)
	headerErr := files.WriteHeader(&tar.Header{Name: "prvlens-any/bin/prvlens", Mode: 0o755, Size: int64(len(program))})
	_, writeErr := files.Write(program)
	err := errors.Join(levelErr, headerErr, writeErr, files.Close(), zipper.Close(), os.WriteFile(path, packed.Bytes(), 0o600))
	if err != nil {
		t.Fatal(err)
	}
}

// Self returns the test's own binary.
func Self(t testing.TB) []byte {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// PoseAsArm makes the host of a home say that it has an Arm processor. It
// returns the test's own binary with Go's stamp for that one, which still runs here.
func PoseAsArm(t testing.TB, home string) (program []byte) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("only Linux on amd64 can pose as Arm")
	}
	Script(t, filepath.Join(home, "bin", "uname"), "echo Linux aarch64")
	stamp := func(arch string) []byte { return []byte("\tGOARCH=" + arch + "\n") }
	return bytes.ReplaceAll(Self(t), stamp("amd64"), stamp("arm64"))
}
