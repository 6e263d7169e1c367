package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/remote/wire"
	"github.com/prvlens/prvlens/trace"
)

// Serve answers the questions of another prvlens, until the input or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	return remote.Serve(ctx, in, out, Build(), newServer().handle)
}

// A server has the traces that one client has open.
type server struct {
	mu     sync.Mutex
	traces map[int64][]*Snapshot // the oldest first
}

func newServer() *server { return &server{traces: map[int64][]*Snapshot{}} }

// A snapshotID has the client's number for a trace, and the server's for a snapshot.
type snapshotID struct{ Trace, Number int64 }

func (srv *server) handle(ctx context.Context, name string, question []byte, part func([]byte) error) ([]byte, error) {
	d, ok := declarations[name]
	if !ok {
		return nil, fmt.Errorf("there is no question %q", name)
	}
	return d.serve(ctx, srv, question, part)
}

// served returns the local path that a client means. A relative one starts in the
// working folder, which ssh makes the home.
func served(path string) string {
	if remote.Host(path) != "" { // it must not lead on to a third host
		return "./" + path
	}
	return cmp.Or(remote.ExpandHome(path), ".")
}

var errClosed = errors.New("the trace is closed")

// snapshot finds one. Once the whole trace has been asked about, it stands in for its parts.
func (srv *server) snapshot(id snapshotID) (*Snapshot, error) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	kept := srv.traces[id.Trace]
	i := slices.IndexFunc(kept, func(s *Snapshot) bool { return s.Number >= id.Number })
	if i < 0 {
		return nil, errClosed
	}
	if kept[i].Complete {
		srv.traces[id.Trace] = []*Snapshot{kept[i]}
	}
	return kept[i], nil
}

type opening struct {
	Trace   int64
	Path    string
	Partial bool
}

// news is a [Status] on its way to the client.
type news struct {
	Done, Total int64

	Info          *trace.Info // nil unless there is a new snapshot
	Number, Reach int64
	Complete      bool
	Recorded      []uint32
}

// openThere sends news while a trace loads, and keeps it open as long as the call lasts.
var openThere call[opening, struct{}]

// Opening may itself use openThere, which a variable's initializer must not.
func init() { openThere = declare("open", serveTrace) }

func serveTrace(ctx context.Context, srv *server, q opening, part func([]byte) error) (none struct{}, _ error) {
	const pause = 100 * time.Millisecond // between reports of mere progress
	var told *Snapshot
	var toldAt time.Time
	h := Open(ctx, served(q.Path), Options{Partial: q.Partial, Notify: func(status Status) {
		n := news{Done: status.Done, Total: status.Total}
		if s := status.Snapshot; s != nil && s != told {
			srv.mu.Lock()
			srv.traces[q.Trace] = append(srv.traces[q.Trace], s)
			srv.mu.Unlock()
			told, n.Info, n.Number, n.Reach, n.Complete, n.Recorded = s, s.Info, s.Number, s.Reach, s.Complete, s.recorded
		} else if time.Since(toldAt) < pause {
			return
		}
		toldAt = time.Now()
		if data, err := wire.Encode(n); err == nil {
			_ = part(data) // a lost link ends ctx too
		}
	}})
	defer func() {
		_ = h.Close() // it was only read
		srv.mu.Lock()
		defer srv.mu.Unlock()
		delete(srv.traces, q.Trace)
	}()
	if _, err := h.Wait(); err != nil {
		return none, err
	}
	<-ctx.Done()
	return none, ctx.Err()
}
