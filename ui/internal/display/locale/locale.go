// Package locale keeps Fyne quiet under LANG=C.UTF-8, the default on many
// clusters and containers. Fyne takes "C" for a language and logs an error as
// the program starts, even for commands that open no window.
//
// The cure must come before Fyne's own init. It does because packages start in
// the order of their paths once their imports have: this one waits only for os,
// and Fyne also for packages that sort after it. So it must import nothing else.
package locale

import "os"

func init() {
	for _, name := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		if value := os.Getenv(name); value != "" {
			if len(value) > 2 && value[:2] == "C." && os.Getenv("LANGUAGE") == "" {
				_ = os.Setenv("LANGUAGE", "en")
			}
			return
		}
	}
}
