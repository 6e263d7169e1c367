package workbench

import (
	"sync"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/ui/internal/model"
)

// autosave keeps the session on disk, at most a second behind. Its errors are
// not shown: a read-only home would bring one with every zoom.
type autosave struct {
	pending, finished bool
	latest            atomic.Pointer[func() error]
	writing           sync.Mutex
}

func (a *autosave) soon(m *model.Model) {
	if a.pending {
		return
	}
	a.pending = true
	time.AfterFunc(time.Second, func() {
		fyne.Do(func() {
			if a.pending = false; !a.finished {
				a.latest.Store(new(m.Autosave(true)))
				go a.write()
			}
		})
	})
}

// write takes the latest session, so that on a slow disk an older one never overtakes it.
func (a *autosave) write() {
	a.writing.Lock()
	defer a.writing.Unlock()
	if save := a.latest.Swap(nil); save != nil {
		_ = (*save)()
	}
}

func (a *autosave) finish(m *model.Model, cutShort bool) {
	a.finished = true
	a.latest.Store(new(m.Autosave(cutShort)))
	a.write()
}
