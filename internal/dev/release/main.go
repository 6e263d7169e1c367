// Release builds the archives for Linux, with their checksums. From the top of
// the repository:
//
//	go run ./internal/dev/release [-o FOLDER] [-arch LIST]
//
// Each archive holds one folder, laid out like /usr/local. The version and the
// date are those of the commit, so the same commit and Go give the same bytes.
package main

import (
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	folder := flag.String("o", "dist", "the `folder` to write to")
	archs := flag.String("arch", "amd64,arm64,ppc64le", "the `list` of processors, as GOARCH names them")
	trim := flag.Bool("trimpath", true, "keep the builder's paths out of the program; false reuses what go build has compiled")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := release(".", *folder, strings.Split(*archs, ","), *trim); err != nil {
		log.Fatal(err)
	}
}

// release writes to folder an archive of source for each arch, and SHA256SUMS.
func release(source, folder string, archs []string, trim bool) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, arch := range archs {
		p, err := build(source, arch, trim)
		if err != nil {
			return fmt.Errorf("building for %s: %w", arch, err)
		}
		files, err := contents(source, p)
		if err != nil {
			return err
		}
		top := fmt.Sprintf("prvlens-%s-linux-%s", p.version, arch)
		archive, err := pack(top, files, p.date)
		if err != nil {
			return err
		}
		name := top + ".tar.gz"
		if err := os.WriteFile(filepath.Join(folder, name), archive, 0o644); err != nil {
			return err
		}
		log.Println("wrote", filepath.Join(folder, name))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o644)
}

// A program is a binary, with what Go stamped on it.
type program struct {
	binary  []byte
	version string
	date    time.Time
}

func build(source, arch string, trim bool) (p program, err error) {
	dir, err := os.MkdirTemp("", "prvlens")
	if err != nil {
		return p, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "prvlens")
	cmd := exec.Command("go", "build", "-C", source, "-buildvcs=auto", "-ldflags=-s", fmt.Sprint("-trimpath=", trim), "-o", path)
	// The program targets the oldest processors, whatever the builder has set for its own.
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch, "GOAMD64=v1", "GOARM64=v8.0", "GOPPC64=power8")
	if out, err := cmd.CombinedOutput(); err != nil {
		return p, fmt.Errorf("%w: %s", err, out)
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return p, err
	}
	p.version = strings.Trim(info.Main.Version, "v()") // Outside git, the version is "(devel)".
	p.date = commitDate(info)
	p.binary, err = os.ReadFile(path)
	return p, err
}

// commitDate returns the date of the commit that was built, or outside git the present.
func commitDate(info *buildinfo.BuildInfo) time.Time {
	for _, s := range info.Settings {
		if s.Key != "vcs.time" {
			continue
		}
		if date, err := time.Parse(time.RFC3339, s.Value); err == nil {
			return date
		}
	}
	return time.Now()
}
