package kit

import (
	"runtime"
	"testing"

	"fyne.io/fyne/v2/test"

	"github.com/prvlens/prvlens/internal/base/ink"
)

func TestSurfaceHoldsItsPixelsOnlyWhileTheyAreShown(t *testing.T) {
	test.NewTempApp(t)
	s := NewSurface(func(ink.Pen) {})
	shown := s.render(100, 100)
	runtime.GC()
	if s.render(100, 100) != shown {
		t.Error("a second painting has new pixels")
	}
	runtime.GC()
	if s.Pixels() != nil {
		t.Error("the surface holds pixels that nothing shows")
	}
}
