package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/wire"
	"github.com/prvlens/prvlens/trace"
)

// Serve answers the questions of another prvlens, until the input or ctx ends.
// The calls that are not the engine's go to other, which may be nil.
func Serve(ctx context.Context, in io.Reader, out io.Writer, other remote.Handler) error {
	srv := &server{traces: map[int64][]*Snapshot{}, other: other}
	defer srv.workedOn.close()
	return remote.Serve(ctx, in, out, Build(), srv.handle)
}

// A server has the traces that one client has open.
type server struct {
	mu     sync.Mutex
	traces map[int64][]*Snapshot // by the client's number; the oldest snapshot is first

	workedOn workedOn
	other    remote.Handler
}

// A snapshotID has the client's number for a trace, and the server's for a snapshot.
type snapshotID struct{ Trace, Number int64 }

func (srv *server) handle(ctx context.Context, name string, question []byte, part func([]byte) error) ([]byte, error) {
	if d, ok := declarations[name]; ok {
		return d.serve(ctx, srv, question, part)
	}
	if srv.other != nil {
		return srv.other(ctx, name, question, part)
	}
	return nil, fmt.Errorf("there is no question %q", name)
}

// localPath returns the local path that a client means. A relative one starts in the
// working folder, which ssh makes the home.
func localPath(path string) string {
	if remote.Host(path) != "" { // it must not lead on to a third host
		return "./" + path
	}
	return cmp.Or(remote.ExpandHome(path), ".")
}

// snapshot returns the snapshot with an id. Once the whole trace has been asked
// about, it stands in for its partial snapshots, which are dropped.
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

func (srv *server) addSnapshot(trace int64, s *Snapshot) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	srv.traces[trace] = append(srv.traces[trace], s)
}

func (srv *server) dropTrace(trace int64) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	delete(srv.traces, trace)
}

type openQuestion struct {
	Trace   int64 // the number by which the client will name the trace
	Path    string
	Partial bool
}

// A statusMessage is a [Status] on its way to the client.
type statusMessage struct {
	Done, Total int64
	Notice      string
	Work        progress.Work
	Workers     []Worker

	Info          *trace.Info // nil unless there is a new snapshot
	Number, Reach int64
	Complete      bool
	Recorded      []uint32
}

// openCall sends progress while a trace loads, and keeps it open as long as the call lasts.
var openCall call[openQuestion, struct{}]

// An initializer would be a cycle, since serveTrace calls Open, which refers to openCall.
func init() { openCall = declare("open", serveTrace) }

func serveTrace(ctx context.Context, srv *server, q openQuestion, sendPart partFunc) (none struct{}, _ error) {
	const pause = 100 * time.Millisecond // between reports that have no new snapshot
	var lastSnapshot *Snapshot
	var lastSent time.Time
	notify := func(status Status) {
		p := statusMessage{Done: status.Done, Total: status.Total, Notice: status.Notice, Work: status.Work, Workers: status.Workers}
		if s := status.Snapshot; s != nil && s != lastSnapshot {
			srv.addSnapshot(q.Trace, s)
			lastSnapshot = s
			p.Info = s.Info
			p.Number = s.Number
			p.Reach = s.Reach
			p.Complete = s.Complete
			p.Recorded = s.recorded
		} else if status.Loading() && time.Since(lastSent) < pause {
			return
		}
		lastSent = time.Now()
		if data, err := wire.Encode(p); err == nil {
			_ = sendPart(data) // a lost link ends ctx too
		}
	}
	h := Open(ctx, localPath(q.Path), Options{Partial: q.Partial, Notify: notify})
	defer func() {
		_ = h.Close() // it was only read
		srv.dropTrace(q.Trace)
	}()
	if _, err := h.Wait(); err != nil {
		return none, err
	}
	<-ctx.Done()
	return none, ctx.Err()
}
