package engine

import (
	"cmp"
	"context"
	"strings"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/wire"
	"github.com/prvlens/prvlens/trace"
)

// A remoteTrace is the backend of a snapshot that an engine on another host has.
type remoteTrace struct {
	hostName string
	link     *remote.Link
	id       snapshotID
	open     context.Context // ends when the trace is closed
}

func (t *remoteTrace) answer(ctx context.Context, r request) error {
	if t.open.Err() != nil && t.link.IsUp() { // the server may not have heard yet
		return cmp.Or(ctx.Err(), errClosed)
	}
	question, err := r.encode(t.id)
	if err != nil {
		return err
	}
	answer, err := t.link.Call(ctx, r.name, question, r.receivePart)
	if err != nil {
		return err
	}
	return r.decode(answer)
}

func (t *remoteTrace) host() string { return t.hostName }

// close has nothing to do: the host frees the trace when the call that opened it ends.
func (t *remoteTrace) close() error { return nil }

// openRemote opens a trace on a host, and reports on it until it is closed or the link is lost.
func (h *Handle) openRemote(ctx context.Context, host, path string) error {
	link, err := HostNamed(host).Link(ctx, func(note string) { h.report(Status{Note: note}) })
	if err != nil {
		return err
	}
	h.release, err = Protect(ctx, host+":"+path)
	if err != nil {
		return err
	}
	var status Status
	h.report(status)
	traceNumber := lastNumber.Add(1)
	question := openQuestion{Trace: traceNumber, Path: path, Partial: h.opts.Partial}
	_, err = openCall.send(ctx, link, question, func(data []byte) error {
		p, err := wire.Decode[statusMessage](data)
		if err != nil {
			return err
		}
		status.Done, status.Total = p.Done, p.Total
		status.Work = p.Work
		status.Workers = p.Workers
		status.Notice = ""
		if p.Notice != "" {
			status.Notice = host + ": " + p.Notice
		}
		if p.Info != nil {
			addHost(p.Info, host)
			status.Snapshot = &Snapshot{
				Number:   lastNumber.Add(1),
				Info:     p.Info,
				Complete: p.Complete,
				Reach:    p.Reach,
				recorded: p.Recorded,
				backend:  &remoteTrace{hostName: host, link: link, id: snapshotID{traceNumber, p.Number}, open: ctx},
				running:  &h.running,
			}
		}
		h.report(status)
		return nil
	})
	if !status.Loading() && ctx.Err() != nil { // the trace had loaded, and was closed
		return nil
	}
	return cmp.Or(err, errClosed)
}

// addHost puts HOST: before the paths in a trace's description.
func addHost(info *trace.Info, host string) {
	for i, warning := range info.Warnings {
		if strings.HasPrefix(warning, info.Path) {
			info.Warnings[i] = host + ":" + warning
		}
	}
	for i, file := range info.Files {
		info.Files[i] = host + ":" + file
	}
	info.Path = host + ":" + info.Path
}
