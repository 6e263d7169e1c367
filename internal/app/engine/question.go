package engine

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/remote/wire"
	"github.com/prvlens/prvlens/internal/base/panics"
)

// A question is declared once, as a package variable made by aboutTrace,
// writing or aboutFile from the function that answers it. Calling the variable
// runs that function where the data is, and turns a panic into an error.
// Questions and answers must be plain values: no functions, channels or interfaces.

// A declaration is a question as a server sees it.
type declaration struct {
	question, answer reflect.Type
	serve            func(ctx context.Context, s *server, question []byte, part func([]byte) error) ([]byte, error)
}

var declarations = map[string]declaration{}

// A call is a question as a client sees it.
type call[Q, A any] string

func declare[Q, A any](name string, answer func(ctx context.Context, s *server, q Q, part func([]byte) error) (A, error)) call[Q, A] {
	if _, taken := declarations[name]; taken {
		panic("two questions are named " + name)
	}
	declarations[name] = declaration{reflect.TypeFor[Q](), reflect.TypeFor[A](),
		func(ctx context.Context, s *server, question []byte, part func([]byte) error) ([]byte, error) {
			q, err := wire.Decode[Q](question)
			if err != nil {
				return nil, err
			}
			a, err := answer(ctx, s, q, part)
			if err != nil {
				return nil, err
			}
			return wire.Encode(a)
		}}
	return call[Q, A](name)
}

func (c call[Q, A]) over(ctx context.Context, link *remote.Link, q Q, part func([]byte) error) (none A, _ error) {
	data, err := wire.Encode(q)
	if err == nil {
		data, err = link.Call(ctx, string(c), data, part)
	}
	if err != nil {
		return none, err
	}
	return wire.Decode[A](data)
}

func noParts([]byte) error { return errors.New("the remote engine sent more than was asked for") }

// about is a question with what it is about.
type about[S, Q any] struct {
	Subject  S
	Question Q
}

func askThere[Q, A any](ctx context.Context, c call[about[snapshotID, Q], A], s *Snapshot, q Q, part func([]byte) error) (none A, _ error) {
	if s.open.Err() != nil && s.link.IsUp() { // the server may not have heard yet
		return none, cmp.Or(ctx.Err(), errClosed)
	}
	return c.over(ctx, s.link, about[snapshotID, Q]{s.id, q}, part)
}

// aboutTrace declares a question about a snapshot.
func aboutTrace[Q, A any](name string, answer func(*Snapshot, context.Context, Q) (A, error)) func(*Snapshot, context.Context, Q) (A, error) {
	c := declare(name, func(ctx context.Context, srv *server, q about[snapshotID, Q], _ func([]byte) error) (none A, _ error) {
		s, err := srv.snapshot(q.Subject)
		if err != nil {
			return none, err
		}
		return answer(s, ctx, q.Question)
	})
	return func(s *Snapshot, ctx context.Context, q Q) (_ A, err error) {
		defer panics.Catch(&err)
		if s.link == nil {
			return answer(s, ctx, q)
		}
		return askThere(ctx, c, s, q, noParts)
	}
}

// writing declares a question about a snapshot whose answer is a stream of any length.
func writing[Q any](name string, write func(*Snapshot, context.Context, io.Writer, Q) error) func(*Snapshot, context.Context, io.Writer, Q) error {
	c := declare(name, func(ctx context.Context, srv *server, q about[snapshotID, Q], part func([]byte) error) (none struct{}, _ error) {
		s, err := srv.snapshot(q.Subject)
		if err != nil {
			return none, err
		}
		out := bufio.NewWriterSize(partWriter(part), 64<<10)
		if err := write(s, ctx, out, q.Question); err != nil {
			return none, err
		}
		return none, out.Flush()
	})
	return func(s *Snapshot, ctx context.Context, out io.Writer, q Q) (err error) {
		defer panics.Catch(&err)
		if s.link == nil {
			return write(s, ctx, out, q)
		}
		_, err = askThere(ctx, c, s, q, func(part []byte) error {
			_, err := out.Write(part)
			return err
		})
		return err
	}
}

type partWriter func([]byte) error

func (send partWriter) Write(data []byte) (int, error) {
	if err := send(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

// aboutFile declares a question about a path. One like HOST:PATH is answered on
// that host, where the function gets just PATH.
func aboutFile[Q, A any](name string, answer func(ctx context.Context, path string, q Q) (A, error)) func(context.Context, string, Q) (A, error) {
	c := declare(name, func(ctx context.Context, _ *server, q about[string, Q], _ func([]byte) error) (A, error) {
		return answer(ctx, served(q.Subject), q.Question)
	})
	return func(ctx context.Context, path string, q Q) (none A, err error) {
		defer panics.Catch(&err)
		name, path := remote.Split(path)
		if name == "" {
			return answer(ctx, path, q)
		}
		link, err := HostNamed(name).connect(ctx, nil)
		if err != nil {
			return none, err
		}
		return c.over(ctx, link, about[string, Q]{path, q}, noParts)
	}
}

// revision must grow when the encoding or the meaning of a value changes. A
// change of the questions or their types is noticed without it.
const revision = 1

// protocol returns a digest of all that two ends must agree on.
func protocol() (string, error) {
	digest := sha256.New()
	var problems error
	types := []reflect.Type{reflect.TypeFor[news]()}
	for _, name := range slices.Sorted(maps.Keys(declarations)) {
		_, _ = fmt.Fprintln(digest, revision, name)
		types = append(types, declarations[name].question, declarations[name].answer)
	}
	for _, t := range types {
		text, err := wire.Describe(t)
		_, _ = fmt.Fprintln(digest, text)
		problems = errors.Join(problems, err)
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:6]), problems
}

// Build describes this program to another.
var Build = sync.OnceValue(func() remote.Build {
	b := remote.Build{Version: "(devel)"}
	b.Protocol, _ = protocol() // a question that is not plain fails when it is asked, and in the tests
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		b.Version = info.Main.Version
	}
	return b
})
