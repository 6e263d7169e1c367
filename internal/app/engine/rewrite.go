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
	"github.com/prvlens/prvlens/internal/base/tracefile"
)

// Rewrite writes the trace anew, or unless cut is nil a part of it, in the format
// that the suffix of path chooses. The path is a local one, or on the trace's host.
func (s *Snapshot) Rewrite(ctx context.Context, path string, cut *rewrite.CutOptions) error {
	switch host, there := remote.Split(path); {
	case host == "" && s.link != nil:
		return s.fetch(ctx, path, cut)
	case host != "" && (s.link == nil || host != remote.Host(s.Info.Path)):
		return fmt.Errorf("%s: the trace is not on that host; name a local file", path)
	case host != "":
		path = there
	}
	_, err := askRewrite(s, ctx, rewriting{path, cut})
	return err
}

type rewriting struct {
	Path string
	Cut  *rewrite.CutOptions
}

var askRewrite = aboutTrace("rewrite", func(s *Snapshot, ctx context.Context, q rewriting) (struct{}, error) {
	return struct{}{}, s.rewrite(ctx, served(q.Path), q.Cut)
})

func (s *Snapshot) rewrite(ctx context.Context, path string, cut *rewrite.CutOptions) error {
	if cut == nil {
		return rewrite.Convert(ctx, s.trace, path)
	}
	return rewrite.Cut(ctx, s.trace, path, *cut)
}

// fetch has the host write the files in a temporary folder, and send them as a tar.
func (s *Snapshot) fetch(ctx context.Context, path string, cut *rewrite.CutOptions) error {
	if outfile.IsStream(path) {
		return fmt.Errorf("%s: a trace on another host cannot be written to a stream", path)
	}
	names, err := rewrite.Files(path)
	if err != nil {
		return err
	}
	if len(names) == 1 {
		names = append(names, tracefile.Stem(path)+".pcf", tracefile.Stem(path)+".row")
	}
	in, out := io.Pipe()
	defer in.Close()
	go func() { out.CloseWithError(askArchive(s, ctx, out, rewriting{filepath.Base(path), cut})) }()
	// The host chooses no local name: it only fills those that were asked for.
	return outfile.WriteAll(names, func(files []io.Writer) error {
		byName := map[string]io.Writer{}
		for i, name := range names {
			byName[filepath.Base(name)] = files[i]
		}
		for archive := tar.NewReader(in); ; {
			header, err := archive.Next()
			if errors.Is(err, io.EOF) {
				_, err = io.Copy(io.Discard, in) // for the question's own error
				return err
			} else if err != nil {
				return err
			}
			if _, err := io.Copy(cmp.Or(byName[header.Name], io.Discard), archive); err != nil {
				return err
			}
		}
	})
}

var askArchive = writing("archive", func(s *Snapshot, ctx context.Context, out io.Writer, q rewriting) error {
	folder, err := os.MkdirTemp("", "prvlens-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := s.rewrite(ctx, filepath.Join(folder, filepath.Base(q.Path)), q.Cut); err != nil {
		return err
	}
	archive := tar.NewWriter(out)
	return cmp.Or(archive.AddFS(os.DirFS(folder)), archive.Close())
})
