package engine

import (
	"github.com/prvlens/prvlens/internal/app/engine/internal/hosts"
	"github.com/prvlens/prvlens/internal/app/remote"
)

// A Host is another machine. All its traces and folders share one link, which
// stays until [Disconnect], so that the user logs in and queues only once.
type Host = hosts.Host

// HostOptions are what the command line says about hosts.
type HostOptions = hosts.Options

// pool has the hosts of the whole program.
var pool = hosts.NewPool(Build)

// SetHostOptions sets the options of all hosts, until [Disconnect].
func SetHostOptions(o HostOptions) { pool.SetOptions(o) }

// SetAsker sets who gets the questions of ssh, such as for a password, when no terminal does.
func SetAsker(ask remote.Asker) { pool.SetAsker(ask) }

// HostNamed returns a host, by the name that remote.Split gives. It does not connect.
func HostNamed(name string) *Host { return pool.Named(name) }

// ConnectedHosts returns the hosts that have a link.
func ConnectedHosts() []*Host { return pool.Connected() }

// Disconnect ends all workers and remote engines, and frees their jobs, queued or running.
func Disconnect() {
	replaceCrew(nil)
	pool.Disconnect()
}
