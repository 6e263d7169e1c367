//go:build linux && !gl

package display

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestUnusableDisplay(t *testing.T) {
	for _, name := range []string{"nonsense", filepath.Join(t.TempDir(), "absent:0")} {
		t.Setenv("DISPLAY", name)
		app, err := NewApp("test")
		if app != nil || !errors.Is(err, ErrNoDisplay) || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "\n") {
			t.Errorf("DISPLAY=%s: NewApp = %v, %q; want one line that names it", name, app, err)
		}
	}
}
