package engine

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/remote/wire"
)

// A Host is another machine. All its traces and folders share one link, which
// stays until [Disconnect], so that the user logs in and queues only once.
type Host struct {
	name string

	mu        sync.Mutex
	settings  *remote.Settings // nil until they are needed
	dialing   *shared[*remote.Link]
	link      *remote.Link
	linked    remote.Settings // those of the link
	note      string
	listeners map[*func(string)]bool
}

// HostOptions are what the command line says about hosts.
type HostOptions struct {
	// Adjust, unless nil, changes the remembered settings of a host.
	Adjust func(host string, s *remote.Settings)
	// MayInstall, unless nil, decides whether to copy this program to a host that lacks it.
	MayInstall func(context.Context, *remote.Error) bool
	// Tell, unless nil, hears what a host is being waited for.
	Tell func(note string)
	// Terminal is that of [remote.Dialer].
	Terminal io.Writer
}

var hosts struct {
	sync.Mutex
	named   map[string]*Host
	options HostOptions
	life    context.Context // of the attempts to connect
	end     context.CancelFunc
	dials   *sync.WaitGroup
}

func init() { resetHosts() }

func resetHosts() {
	hosts.named, hosts.options, hosts.dials = map[string]*Host{}, HostOptions{}, new(sync.WaitGroup)
	hosts.life, hosts.end = context.WithCancel(context.Background())
}

// SetHostOptions sets them until [Disconnect].
func SetHostOptions(o HostOptions) {
	hosts.Lock()
	defer hosts.Unlock()
	hosts.options = o
}

func hostOptions() HostOptions {
	hosts.Lock()
	defer hosts.Unlock()
	return hosts.options
}

// HostNamed returns a host, given as [remote.Split] returns it. It does not connect.
func HostNamed(name string) *Host {
	hosts.Lock()
	defer hosts.Unlock()
	if hosts.named[name] == nil {
		hosts.named[name] = &Host{name: name, listeners: map[*func(string)]bool{}}
	}
	return hosts.named[name]
}

// ConnectedHosts returns those that have a link.
func ConnectedHosts() []*Host {
	hosts.Lock()
	all := slices.Collect(maps.Values(hosts.named))
	hosts.Unlock()
	return slices.DeleteFunc(all, func(h *Host) bool { return !h.IsConnected() })
}

// Disconnect ends all remote engines, and frees their jobs, queued or running.
func Disconnect() {
	hosts.Lock()
	named, dials := hosts.named, hosts.dials
	hosts.end()
	resetHosts()
	hosts.Unlock()
	dials.Wait()
	for _, h := range named {
		dials.Go(h.Disconnect)
	}
	dials.Wait()
}

// Disconnect ends the host's engine. Its open traces report a lost link.
func (h *Host) Disconnect() {
	if link := h.current(); link != nil {
		link.Close()
	}
}

func (h *Host) current() *remote.Link {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.link
}

// IsConnected reports whether a question would be answered without a login.
func (h *Host) IsConnected() bool {
	link := h.current()
	return link != nil && link.IsUp()
}

// Settings returns how the engine is started.
func (h *Host) Settings() (remote.Settings, error) {
	adjust := hostOptions().Adjust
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

// SetSettings changes them for the next connection. They are remembered if that succeeds.
func (h *Host) SetSettings(s remote.Settings) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.settings = &s
}

func (h *Host) dialer() (remote.Dialer, error) {
	s, err := h.Settings()
	return remote.Dialer{Host: h.name, Settings: s, Build: Build(), Tell: h.tell, Terminal: hostOptions().Terminal}, err
}

// Install copies this program to the host, and makes that copy its engine.
func (h *Host) Install(ctx context.Context) error {
	d, err := h.dialer()
	if err != nil {
		return err
	}
	h.tell("Copying prvlens to " + h.name)
	if d.Program, err = d.Install(ctx); err == nil {
		h.SetSettings(d.Settings)
	}
	return err
}

func (h *Host) tell(note string) {
	if tell := hostOptions().Tell; tell != nil && !h.IsConnected() {
		tell(note)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.note = note
	for listener := range h.listeners {
		(*listener)(note)
	}
}

// Connect logs in, unless there is a link with the present settings. Meanwhile
// tell hears what is being waited for.
func (h *Host) Connect(ctx context.Context, tell func(string)) error {
	h.mu.Lock()
	isStale := h.settings != nil && *h.settings != h.linked
	h.mu.Unlock()
	if isStale {
		h.Disconnect()
	}
	_, err := h.connect(ctx, tell)
	return err
}

// connect returns the link, and logs in if there is none. Meanwhile tell, unless
// nil, hears what is being waited for.
func (h *Host) connect(ctx context.Context, tell func(string)) (*remote.Link, error) {
	h.mu.Lock()
	if link := h.link; link != nil && link.IsUp() {
		h.mu.Unlock()
		return link, nil
	}
	if h.dialing == nil || h.link != nil {
		if h.link != nil {
			go h.link.Close()
		}
		h.dialing, h.link, h.note = new(shared[*remote.Link]), nil, ""
	}
	dialing := h.dialing
	if tell != nil {
		if h.listeners[&tell] = true; h.note != "" {
			tell(h.note)
		}
	}
	h.mu.Unlock()

	link, err := dialing.get(ctx, h.dial)
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.listeners, &tell); err != nil && ctx.Err() == nil && h.dialing == dialing {
		h.dialing = nil // the next question tries again
	}
	return link, err
}

func (h *Host) dial(ctx context.Context) (*remote.Link, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	hosts.Lock()
	if hosts.named[h.name] != h { // Disconnect came first
		hosts.Unlock()
		return nil, context.Canceled
	}
	mayInstall, dials := hosts.options.MayInstall, hosts.dials
	defer context.AfterFunc(hosts.life, cancel)()
	dials.Add(1)
	defer dials.Done()
	hosts.Unlock()

	link, err := h.dialOnce(ctx)
	if e, ok := err.(*remote.Error); ok && e.CanInstall && mayInstall != nil && mayInstall(ctx, e) {
		if err = h.Install(ctx); err == nil {
			link, err = h.dialOnce(ctx)
		}
	}
	return link, err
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
	_ = remote.Remember(h.name, d.Settings) // a read-only home is no reason to stop
	h.mu.Lock()
	defer h.mu.Unlock()
	h.link, h.linked = link, d.Settings
	return link, nil
}

// follow opens a trace on a host, and reports on it until it is closed or the link is lost.
func (h *Handle) follow(ctx context.Context, host, path string, opts Options) {
	var status Status
	link, err := HostNamed(host).connect(ctx, func(note string) { h.report(Status{Note: note}, opts) })
	if err == nil {
		var release func()
		if release, err = Protect(ctx, host+":"+path); err == nil {
			h.release = release
		}
	}
	if err == nil {
		h.report(status, opts)
		id := snapshots.Add(1)
		_, err = openThere.over(ctx, link, opening{id, path, opts.Partial}, func(data []byte) error {
			n, err := wire.Decode[news](data)
			if err != nil {
				return err
			}
			if status.Done, status.Total = n.Done, n.Total; n.Info != nil {
				for i, warning := range n.Info.Warnings {
					if strings.HasPrefix(warning, n.Info.Path) {
						n.Info.Warnings[i] = host + ":" + warning
					}
				}
				n.Info.Path = host + ":" + n.Info.Path
				status.Snapshot = &Snapshot{
					Number: snapshots.Add(1), Info: n.Info, Complete: n.Complete, Reach: n.Reach,
					recorded: n.Recorded, link: link, id: snapshotID{id, n.Number}, open: ctx,
				}
			}
			h.report(status, opts)
			return nil
		})
	}
	if status.Loading() || ctx.Err() == nil {
		h.report(Status{Done: status.Done, Total: status.Total, Err: cmp.Or(err, errClosed)}, opts)
	}
}
