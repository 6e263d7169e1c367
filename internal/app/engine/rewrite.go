package engine

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/rewrite"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/tracefile"
)

// checkHost refuses an output on another host than that of the trace.
func checkHost(traceHost, path string) error {
	if host := remote.Host(path); host != "" && host != traceHost {
		return fmt.Errorf("%s: the trace is not on that host; name a local file", path)
	}
	return nil
}

// inputsFor returns what the host that writes a path must know of this program's inputs.
func inputsFor(path string) []outfile.Stamp {
	if remote.Host(path) == "" {
		return nil
	}
	return outfile.ProtectedStamps()
}

// Rewrite writes the trace anew, or unless cut is nil a part of it, in the format
// that the suffix of path chooses. The path is a local one, or on the trace's host.
func (s *Snapshot) Rewrite(ctx context.Context, path string, cut *rewrite.CutOptions) error {
	if err := checkHost(s.backend.host(), path); err != nil {
		return err
	}
	host, pathOnHost := remote.Split(path)
	if host == "" && s.backend.host() != "" {
		return s.fetch(ctx, path, cut)
	}
	_, err := askRewrite(s, ctx, rewriteQuestion{Path: pathOnHost, Cut: cut, Inputs: inputsFor(path)})
	return err
}

type rewriteQuestion struct {
	Path   string
	Cut    *rewrite.CutOptions
	Inputs []outfile.Stamp // of the client
}

var askRewrite = aboutTrace("rewrite", "Writing a trace", func(l *localTrace, ctx context.Context, q rewriteQuestion) (struct{}, error) {
	release := outfile.ProtectStamped(q.Inputs)
	defer release()
	return struct{}{}, l.rewrite(ctx, localPath(q.Path), q.Cut)
})

func (l *localTrace) rewrite(ctx context.Context, path string, cut *rewrite.CutOptions) error {
	if cut == nil {
		return rewrite.Convert(ctx, l.trace, path)
	}
	return rewrite.Cut(ctx, l.trace, path, *cut)
}

// fetch writes local files from a trace that is on another host.
func (s *Snapshot) fetch(ctx context.Context, path string, cut *rewrite.CutOptions) error {
	if outfile.IsStream(path) {
		return fmt.Errorf("%s: a trace on another host cannot be written to a stream", path)
	}
	names, err := rewrite.Files(path)
	if err != nil {
		return err
	}
	// The host chooses no local name: it only fills those that were asked for.
	fill := func(files []io.Writer) error {
		byName := map[string]io.Writer{}
		for i, name := range names {
			byName[filepath.Base(name)] = files[i]
		}
		return s.receiveArchive(ctx, rewriteQuestion{Path: filepath.Base(path), Cut: cut}, byName)
	}
	if !tracefile.IsPRV(path) {
		return outfile.WriteAll(names, fill)
	}
	labels, err := askLabels(s, ctx, rewriteQuestion{Cut: cut})
	if err != nil {
		return err
	}
	return rewrite.Save(path, labels.unshared(path), func(file io.Writer) error { return fill([]io.Writer{file}) })
}

// receiveArchive copies the members of the host's archive to the files of their names.
func (s *Snapshot) receiveArchive(ctx context.Context, q rewriteQuestion, files map[string]io.Writer) error {
	in, out := io.Pipe()
	defer in.Close()
	go func() {
		out.CloseWithError(panics.Call(func() error { return askArchive(s, ctx, out, q) }))
	}()
	archive := tar.NewReader(in)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, in) // for the question's own error
			return err
		}
		if err != nil {
			return err
		}
		if _, err := io.Copy(cmp.Or(files[header.Name], io.Discard), archive); err != nil {
			return err
		}
	}
}

// askArchive writes the files in a temporary folder, and sends them as a tar.
var askArchive = writing("archive", "Writing a trace", func(l *localTrace, ctx context.Context, out io.Writer, q rewriteQuestion) error {
	folder, remove, err := outfile.TempFolder("")
	if err != nil {
		return err
	}
	defer remove()
	if err := l.rewrite(ctx, filepath.Join(folder, filepath.Base(q.Path)), q.Cut); err != nil {
		return err
	}
	archive := tar.NewWriter(out)
	return cmp.Or(archive.AddFS(os.DirFS(folder)), archive.Close())
})
