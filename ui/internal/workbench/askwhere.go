package workbench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// askWhere asks where to save a file that has one of some suffixes, the first
// unless the user types another. Replacing a file takes a second press.
func (w *Workbench) askWhere(title, name string, suffixes []string, extra fyne.CanvasObject, save func(path string) error) *filePicker {
	wanted := func(name string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(strings.ToLower(name), suffix) })
	}
	var warned string
	p := &filePicker{title: title, verb: "Save", wanted: wanted, saves: true, extra: extra, folder: w.saveFolder}
	p.then = func(path string) { w.saveFolder = filepath.Dir(path) }
	p.accept = func(path string) error {
		if !wanted(path) {
			path += suffixes[0]
		}
		isOpen := func(t *model.Trace) bool { return outfile.Same(t.Path, path) }
		if slices.ContainsFunc(w.model.Traces, isOpen) {
			return errors.New("that is an open trace")
		}
		// The write checks this too, but an export would fail only after the dialog has closed.
		if err := outfile.Check(path); err != nil {
			return err
		}
		if _, err := os.Stat(path); err == nil && path != warned {
			warned = path
			return fmt.Errorf("%s exists: save again to replace it", filepath.Base(path))
		}
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return err
		}
		return save(path)
	}
	p.suggested = fileName(name) + suffixes[0]
	w.showPicker(p, p.suggested)
	return p
}

// suggest replaces the name of the file to save, unless the user has typed one.
func (p *filePicker) suggest(name string) {
	folder, typed := remote.SplitName(p.typed())
	name = fileName(name) + filepath.Ext(typed)
	if typed == p.suggested && name != typed {
		p.suggested = name
		p.enter(folder, name)
	}
}

// fileName makes a safe file name of a view's name, which may come from a trace.
func fileName(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	return strings.Join(words, "-")
}
