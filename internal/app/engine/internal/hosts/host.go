package hosts

import (
	"cmp"
	"context"
	"sync"

	"github.com/prvlens/prvlens/internal/app/engine/internal/shared"
	"github.com/prvlens/prvlens/internal/app/remote"
)

// A Host is another machine, with at most one link to it.
type Host struct {
	pool *Pool
	name string

	mu           sync.Mutex
	settings     *remote.Settings // nil until they are needed
	link         *remote.Link
	linkSettings remote.Settings // those with which the link was made

	dialing   *shared.Value[*remote.Link]
	note      string // what the login is waiting for
	listeners map[*listener]bool
}

// A listener waits for a login, and hears what that is waiting for.
type listener struct{ tell func(note string) }

// Disconnect ends the host's engine. Its open traces report a lost link.
func (h *Host) Disconnect() {
	if link := h.currentLink(); link != nil {
		link.Close()
	}
}

func (h *Host) currentLink() *remote.Link {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.link
}

// IsConnected reports whether a question would be answered without a login.
func (h *Host) IsConnected() bool {
	link := h.currentLink()
	return link != nil && link.IsUp()
}

// Settings returns how the engine is started.
func (h *Host) Settings() (remote.Settings, error) {
	adjust := h.pool.currentOptions().Adjust
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.settings == nil {
		s, err := remote.Recall(h.name)
		if err != nil {
			return s, err
		}
		if adjust != nil {
			adjust(h.name, &s)
		}
		h.settings = &s
	}
	return *h.settings, nil
}

// SetSettings changes the settings for the next connection. They are remembered if that succeeds.
func (h *Host) SetSettings(s remote.Settings) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.settings = &s
}

func (h *Host) dialer() (remote.Dialer, error) {
	settings, err := h.Settings()
	return remote.Dialer{
		Host:     h.name,
		Settings: settings,
		Build:    h.pool.build(),
		Tell:     h.tell,
		Terminal: h.pool.currentOptions().Terminal,
		Ask:      h.pool.currentAsker(),
	}, err
}

// RequestInstall makes the next login copy prvlens to the host, if no program
// there fits. An archive, unless empty, is the one to take it from.
func (h *Host) RequestInstall(archive string) error {
	s, err := h.Settings()
	if err != nil {
		return err
	}
	s.Install = true
	s.Archive = cmp.Or(archive, s.Archive)
	h.SetSettings(s)
	return nil
}

func (h *Host) tell(note string) {
	if tell := h.pool.currentOptions().Tell; tell != nil && !h.IsConnected() {
		tell(note)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.note = note
	for l := range h.listeners {
		l.tell(note)
	}
}

// Connect logs in, unless there is a link with the present settings. Meanwhile
// tell hears what is being waited for.
func (h *Host) Connect(ctx context.Context, tell func(string)) error {
	h.mu.Lock()
	isStale := h.settings != nil && *h.settings != h.linkSettings
	h.mu.Unlock()
	if isStale {
		h.Disconnect()
	}
	_, err := h.Link(ctx, tell)
	return err
}

// Link returns the link, and logs in if there is none. Meanwhile tell, unless
// nil, hears what is being waited for.
func (h *Host) Link(ctx context.Context, tell func(string)) (*remote.Link, error) {
	h.mu.Lock()
	if link := h.link; link != nil && link.IsUp() {
		h.mu.Unlock()
		return link, nil
	}
	if h.link != nil { // it has been lost
		go h.link.Close()
		h.link = nil
		h.dialing = nil
	}
	if h.dialing == nil {
		h.dialing = new(shared.Value[*remote.Link])
		h.note = ""
	}
	dialing := h.dialing
	waiter := &listener{tell}
	if tell != nil {
		h.listeners[waiter] = true
		if h.note != "" {
			tell(h.note)
		}
	}
	h.mu.Unlock()

	link, err := dialing.Get(ctx, h.dial)

	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.listeners, waiter)
	if err != nil && ctx.Err() == nil && h.dialing == dialing {
		h.dialing = nil // the next question tries again
	}
	return link, err
}

// dial logs in. If the host lacks the program and the user agrees, it copies one there.
func (h *Host) dial(ctx context.Context) (*remote.Link, error) {
	logins := h.pool.joinLogins(h)
	if logins == nil {
		return nil, context.Canceled
	}
	defer logins.running.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := context.AfterFunc(logins.ctx, cancel)
	defer stop()

	link, err := h.dialOnce(ctx)
	if !h.shouldInstall(ctx, err) {
		return link, err
	}
	if err := h.RequestInstall(""); err != nil {
		return nil, err
	}
	return h.dialOnce(ctx)
}

func (h *Host) shouldInstall(ctx context.Context, dialErr error) bool {
	failure, ok := dialErr.(*remote.Error)
	if !ok || !failure.CanInstall {
		return false
	}
	mayInstall := h.pool.currentOptions().MayInstall
	return mayInstall != nil && mayInstall(ctx, failure)
}

func (h *Host) dialOnce(ctx context.Context) (*remote.Link, error) {
	d, err := h.dialer()
	if err != nil {
		return nil, err
	}
	link, err := d.Dial(ctx)
	if err != nil {
		return nil, err
	}
	settings := link.Settings()
	_ = remote.Remember(h.name, settings) // a read-only home is no reason to stop
	h.mu.Lock()
	defer h.mu.Unlock()
	h.link = link
	h.linkSettings = settings
	if *h.settings == d.Settings { // unless they were changed during the login
		h.settings = &settings
	}
	return link, nil
}
