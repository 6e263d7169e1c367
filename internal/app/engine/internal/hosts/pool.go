// Package hosts keeps one link to each host that is in use. It logs in when a
// link is first needed or has been lost, once for all who wait.
package hosts

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/app/remote"
)

// Options are what the command line says about hosts.
type Options struct {
	// Adjust, unless nil, changes the remembered settings of a host.
	Adjust func(host string, s *remote.Settings)
	// MayInstall, unless nil, decides whether to copy prvlens to a host that lacks it.
	MayInstall func(context.Context, *remote.Error) bool
	// Tell, unless nil, hears what a host is being waited for.
	Tell func(note string)
	// Terminal is that of [remote.Dialer].
	Terminal io.Writer
	// HasKeyboard, unless nil, reports whether ssh could now ask in that terminal.
	HasKeyboard func() bool
}

// A Pool holds hosts by their names. It is safe for concurrent use.
type Pool struct {
	build func() remote.Build // describes this program

	mu      sync.Mutex
	named   map[string]*Host
	options Options
	asker   remote.Asker
	logins  *logins
}

// A logins tracks the attempts to connect, so that Disconnect can end and await them.
type logins struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// NewPool returns a pool without hosts.
func NewPool(build func() remote.Build) *Pool {
	p := &Pool{build: build}
	p.reset()
	return p
}

func (p *Pool) reset() {
	ctx, cancel := context.WithCancel(context.Background())
	p.named = map[string]*Host{}
	p.options = Options{}
	p.logins = &logins{ctx: ctx, cancel: cancel}
}

// SetOptions sets the options of all hosts, until [Pool.Disconnect].
func (p *Pool) SetOptions(o Options) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.options = o
}

func (p *Pool) currentOptions() Options {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.options
}

// SetAsker sets who gets ssh's questions when no terminal does.
func (p *Pool) SetAsker(ask remote.Asker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asker = ask
}

// currentAsker returns nil if ssh is to ask by itself.
func (p *Pool) currentAsker() remote.Asker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.options.HasKeyboard != nil && p.options.HasKeyboard() {
		return nil
	}
	return p.asker
}

// Named returns a host, by the name that [remote.Split] gives. It does not connect.
func (p *Pool) Named(name string) *Host {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.named[name] == nil {
		p.named[name] = &Host{pool: p, name: name, listeners: map[*listener]bool{}}
	}
	return p.named[name]
}

// Connected returns the hosts that have a link.
func (p *Pool) Connected() []*Host {
	p.mu.Lock()
	all := slices.Collect(maps.Values(p.named))
	p.mu.Unlock()
	return slices.DeleteFunc(all, func(h *Host) bool { return !h.IsConnected() })
}

// Disconnect ends all logins and remote engines, and empties the pool.
func (p *Pool) Disconnect() {
	p.mu.Lock()
	named := p.named
	logins := p.logins
	logins.cancel()
	p.reset()
	p.mu.Unlock()

	logins.running.Wait()
	var closing sync.WaitGroup
	for _, h := range named {
		closing.Go(h.Disconnect)
	}
	closing.Wait()
}

// joinLogins counts a host's login as running, and returns nil if Disconnect came first.
func (p *Pool) joinLogins(h *Host) *logins {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.named[h.name] != h {
		return nil
	}
	p.logins.running.Add(1)
	return p.logins
}
