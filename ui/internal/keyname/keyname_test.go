package keyname

import "testing"

func TestNames(t *testing.T) {
	const text = "Alter it with Ctrl+Shift+Z or Alt+Up"
	for system, want := range map[string]string{
		"darwin":  "Alter it with Cmd+Shift+Z or Option+Up",
		"linux":   text,
		"windows": text,
	} {
		if got := on(system, text); got != want {
			t.Errorf("on %s: got %q, want %q", system, got, want)
		}
	}
}
