package remote

import (
	"runtime"
	"strings"
)

// A platform is a host's system and processor.
type platform struct {
	uname        string // as `uname -sm` gives them
	system, arch string // as Go names them; empty if prvlens has no build for them
}

var (
	goSystems = map[string]string{"Linux": "linux", "Darwin": "darwin"}
	goArchs   = map[string]string{"x86_64": "amd64", "aarch64": "arm64", "arm64": "arm64", "ppc64le": "ppc64le"}
)

func parsePlatform(uname string) platform {
	system, arch, _ := strings.Cut(uname, " ")
	// Someone may have built this program for a platform that the tables lack.
	if strings.EqualFold(system, runtime.GOOS) && arch == runtime.GOARCH {
		return platform{uname, runtime.GOOS, runtime.GOARCH}
	}
	return platform{uname, goSystems[system], goArchs[arch]}
}

func (p platform) isKnown() bool { return p.system != "" && p.arch != "" }

// isOurs reports whether this program runs on the platform.
func (p platform) isOurs() bool { return p.system == runtime.GOOS && p.arch == runtime.GOARCH }

func (p platform) String() string { return p.system + "/" + p.arch }
