// Package x11 is a Fyne driver that needs neither cgo nor OpenGL. It paints in
// software and speaks the core X protocol, sparingly enough for ssh -X.
//
//	wire (events) -> pointer, keyboard -> widgets
//	widgets -> layout -> paint -> delta -> wire (requests)
//
// One goroutine, the one in Run, does all of this. It handles everything that
// is waiting, and then paints if the link has room for a frame. While the link is
// full, input is still handled and the next frame shows all its effects. So a
// slow link lowers the frame rate, but never builds up a lag.
//
// Fyne keeps what a driver needs in internal packages. Its test and software
// packages are the public way to them, so we embed their app (storage, caches),
// driver (complex text) and canvas (focus, overlays, shortcuts) and override
// the rest. Look at those three again when Fyne is upgraded.
package x11

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"github.com/prvlens/prvlens/ui/internal/x11/queue"
	"github.com/prvlens/prvlens/ui/internal/x11/wire"
)

// ErrConnectionLost is why Run returns when the X server goes away.
var ErrConnectionLost = errors.New("lost the connection to the display")

// An App is a fyne.App on an X server. Fyne's preferences, which prvlens does not
// use, stay in memory.
type App struct {
	fyne.App
	id        string
	icon      fyne.Resource
	driver    *driver
	settings  *settings
	lifecycle lifecycle
	clipboard fyne.Clipboard
}

// NewApp connects to display, a value of DISPLAY, and makes the app Fyne's current one.
func NewApp(id, display string) (*App, error) {
	inbox := queue.New[any]()
	conn, err := wire.Open(display, func(e wire.Event) { inbox.Push(e) })
	if err != nil {
		return nil, err
	}
	a := newApp(id, chooseScale(os.Getenv("FYNE_SCALE"), conn.DPI), inbox)
	a.driver.conn = conn
	a.clipboard = conn.Clipboard()
	return a, nil
}

func newApp(id string, scale float32, inbox *queue.Queue[any]) *App {
	base := test.NewApp()
	a := &App{App: base, id: id, clipboard: base.Clipboard()}
	a.driver = newDriver(a, base.Driver(), inbox)
	a.settings = newSettings(a.driver, base.Settings(), scale)
	fyne.SetCurrentApp(a)
	return a
}

// Run handles events until Quit, until the last or the master window closes, or
// until the connection is lost.
func (a *App) Run() { a.driver.Run() }

// Err returns an error that wraps ErrConnectionLost if that is why Run returned, else nil.
func (a *App) Err() error { return a.driver.err }

// Quit makes Run return. Any goroutine may call it.
func (a *App) Quit() { a.driver.Quit() }

// NewWindow returns a window that is not yet shown.
func (a *App) NewWindow(title string) fyne.Window { return a.driver.CreateWindow(title) }

// Driver returns the driver, which is also a desktop.Driver.
func (a *App) Driver() fyne.Driver { return a.driver }

// Settings returns the theme and the scale.
func (a *App) Settings() fyne.Settings { return a.settings }

// Lifecycle returns the app's hooks.
func (a *App) Lifecycle() fyne.Lifecycle { return &a.lifecycle }

// Clipboard returns the CLIPBOARD selection.
func (a *App) Clipboard() fyne.Clipboard { return a.clipboard }

// UniqueID returns the id given to NewApp.
func (a *App) UniqueID() string { return a.id }

// Metadata returns the id and the icon.
func (a *App) Metadata() fyne.AppMetadata { return fyne.AppMetadata{ID: a.id, Icon: a.icon} }

// Icon returns the icon of windows that have none of their own.
func (a *App) Icon() fyne.Resource { return a.icon }

// SetIcon sets the icon of windows that have none of their own.
func (a *App) SetIcon(icon fyne.Resource) {
	a.icon = icon
	a.driver.invalidateAll()
}

// OpenURL hands u to the desktop's browser.
func (a *App) OpenURL(u *url.URL) error {
	if a.driver.conn == nil {
		return fmt.Errorf("opening %s: no display", u)
	}
	cmd := exec.Command("xdg-open", u.String())
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("opening %s: %w", u, err)
	}
	go func() { _ = cmd.Wait() }() // Waiting only keeps the process from becoming a zombie.
	return nil
}

type lifecycle struct{ started, stopped, entered, exited func() }

func (l *lifecycle) SetOnStarted(f func())           { l.started = f }
func (l *lifecycle) SetOnStopped(f func())           { l.stopped = f }
func (l *lifecycle) SetOnEnteredForeground(f func()) { l.entered = f }
func (l *lifecycle) SetOnExitedForeground(f func())  { l.exited = f }

// call runs a hook, unless it is nil.
func call(hook func()) {
	if hook != nil {
		hook()
	}
}
