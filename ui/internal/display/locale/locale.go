// Package locale keeps Fyne quiet under LANG=C.UTF-8, the default on many
// clusters and containers. Fyne takes "C" for a language and logs an error as
// the program starts, even for commands that open no window.
//
// This package's init must run before Fyne's. Packages start in the order of their
// paths, once their imports have started. This one waits only for os, while Fyne also
// waits for packages that sort after this one. So it must import nothing else.
package locale

import "os"

func init() {
	for _, name := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		value := os.Getenv(name)
		if value == "" {
			continue
		}
		isC := len(value) > 2 && value[:2] == "C." // The package strings must not be imported.
		if isC && os.Getenv("LANGUAGE") == "" {
			_ = os.Setenv("LANGUAGE", "en")
		}
		return
	}
}
