// Package keyname calls the modifier keys what this system's keyboards call them.
// The code and the manual say Ctrl and Alt, which on a Mac are Cmd and Option.
package keyname

import (
	"runtime"
	"strings"
)

var macNames = strings.NewReplacer("Ctrl", "Cmd", "Alt+", "Option+")

// Local returns a text with this system's names for the keys in it.
func Local(text string) string { return on(runtime.GOOS, text) }

func on(system, text string) string {
	if system == "darwin" {
		return macNames.Replace(text)
	}
	return text
}
