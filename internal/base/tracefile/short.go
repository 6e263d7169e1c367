package tracefile

import (
	"cmp"
	"path"
	"strings"
)

// ShortName returns the name of a trace's file, on any host, or that of its folder
// if the file has the name that Score-P gives every archive.
func ShortName(file string) string {
	slashed := strings.ReplaceAll(file, `\`, "/")
	name := path.Base(slashed)
	if folder := path.Base(path.Dir(slashed)); name == "traces.otf2" && folder != "." {
		name = folder
	}
	return cmp.Or(name, file)
}
