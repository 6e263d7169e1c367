// Release builds the archives for Linux, macOS and Windows, with their checksums. From
// the top of the repository:
//
//	go run ./internal/dev/release [-o FOLDER] [-os LIST] [-arch LIST] [-app]
//
// Each archive holds one folder. The version and the date are those of the
// commit, so the same commit and compilers give the same bytes.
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
	systems := flag.String("os", "", "the `list` of systems, as GOOS names them; by default all, or with -arch only linux")
	archs := flag.String("arch", "", "the `list` of processors, as GOARCH names them; by default the usual ones of each system")
	app := flag.Bool("app", false, "build only the app bundles for macOS, which needs a Mac")
	trim := flag.Bool("trimpath", true, "keep the builder's paths out of the program; false reuses what go build has compiled")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	targets, err := chooseTargets(*systems, *archs, *app)
	if err != nil {
		log.Fatal(err)
	}
	if err := release(".", *folder, targets, *trim); err != nil {
		log.Fatal(err)
	}
}

// release writes to folder an archive of source for each target, and SHA256SUMS.
func release(source, folder string, targets []target, trim bool) error {
	for _, t := range targets {
		if err := t.checkCompilers(); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, t := range targets {
		p, err := build(source, t, trim)
		if err != nil {
			return fmt.Errorf("building for %s on %s: %w", t.system, t.arch, err)
		}
		name, archive, err := pack(source, p)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name), archive, 0o644); err != nil {
			return err
		}
		log.Println("wrote", filepath.Join(folder, name))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o644)
}

// pack returns the archive of a program, in the form that is usual on its system.
func pack(source string, p program) (name string, archive []byte, _ error) {
	top := fmt.Sprintf("prvlens-%s-%s-%s", p.version, p.system, p.arch)
	name = top + ".tar.gz"
	contents, packFiles := unixContents, packTar
	switch {
	case p.system == "windows":
		name = top + ".zip"
		contents, packFiles = windowsContents, packZip
	case p.isApp:
		name = top + "-app.zip"
		top = "prvlens.app"
		contents, packFiles = appContents, packZip
	}
	files, err := contents(source, p)
	if err != nil {
		return "", nil, err
	}
	archive, err = packFiles(top, files, p.date)
	return name, archive, err
}

// A program is a binary, with what Go stamped on it.
type program struct {
	target
	binary  []byte
	version string
	date    time.Time
}

func build(source string, t target, trim bool) (p program, err error) {
	p.target = t
	dir, err := os.MkdirTemp("", "prvlens")
	if err != nil {
		return p, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "prvlens")
	cmd := exec.Command("go", "build", "-C", source, "-buildvcs=auto", "-ldflags="+t.linkerFlags(), fmt.Sprint("-trimpath=", trim), "-o", path)
	forC, err := t.compilerEnvironment()
	if err != nil {
		return p, err
	}
	cmd.Env = append(t.environment(), forC...)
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

// versionNumbers returns the first three numbers of a version, which is all that Windows and macOS take.
func versionNumbers(version string) (major, minor, patch uint16) {
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch) // "devel" is 0.0.0.
	return major, minor, patch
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
