// Package prefs saves Fyne's in-memory preferences, in the file and format of
// stock Fyne, so that both builds of the program share them.
package prefs

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"github.com/google/renameio/v2/maybe"
)

// delay gathers a burst of changes into one write.
const delay = time.Second

// values is how Fyne's in-memory preferences show their contents.
type values interface {
	ReadValues(func(map[string]any))
	WriteValues(func(map[string]any))
}

// Attach fills p from the file at path, if it is sound, and saves every change.
// The function returned saves at once what is still pending.
func Attach(p fyne.Preferences, path string) (flush func()) {
	f := &file{values: p.(values), path: path}
	f.load()
	p.AddChangeListener(f.changed)
	return f.flush
}

type file struct {
	values
	path    string
	mu      sync.Mutex
	pending *time.Timer
}

func (f *file) load() {
	var saved map[string]any
	if data, err := os.ReadFile(f.path); err != nil || json.Unmarshal(data, &saved) != nil {
		return
	}
	f.WriteValues(func(m map[string]any) {
		for key, v := range saved {
			switch v := v.(type) {
			case bool, float64, string:
				m[key] = v
			case []any:
				_ = setList[bool](m, key, v) || setList[float64](m, key, v) || setList[string](m, key, v)
			}
		}
	})
}

// setList stores items with the type that Fyne looks for, if all are a T.
func setList[T any](m map[string]any, key string, items []any) (ok bool) {
	list := make([]T, len(items))
	for i, item := range items {
		if list[i], ok = item.(T); !ok {
			return false
		}
	}
	if ok {
		m[key] = list
	}
	return ok
}

func (f *file) changed() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pending == nil {
		f.pending = time.AfterFunc(delay, f.flush)
	}
}

func (f *file) flush() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pending == nil {
		return
	}
	f.pending.Stop()
	f.pending = nil
	if err := f.save(); err != nil {
		fmt.Fprintln(os.Stderr, "saving preferences:", err)
	}
}

func (f *file) save() (err error) {
	var data []byte
	f.ReadValues(func(m map[string]any) { data, err = json.Marshal(m) })
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(f.path, data, 0o600)
}
