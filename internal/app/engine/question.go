package engine

import (
	"bufio"
	"context"
	"errors"
	"io"
	"reflect"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/wire"
)

// A question is declared once, as a package variable made by aboutTrace, writing,
// aboutFile or AboutHost from the function that answers it. Calling the variable
// runs that function where the data is, and turns a panic into an error.
// Questions and answers must be plain values: no functions, channels or interfaces.

// aboutTrace declares a question about a snapshot. A user who has to wait for it sees the title.
func aboutTrace[Q, A any](name, title string, answer func(*localTrace, context.Context, Q) (A, error)) func(*Snapshot, context.Context, Q) (A, error) {
	question := declareAboutTrace(name, title, func(l *localTrace, ctx context.Context, _ io.Writer, q Q) (A, error) {
		return answer(l, ctx, q)
	})
	return func(s *Snapshot, ctx context.Context, q Q) (A, error) {
		return question.ask(ctx, s, nil, q)
	}
}

// writing declares a question about a snapshot whose answer is a stream of any length.
func writing[Q any](name, title string, write func(*localTrace, context.Context, io.Writer, Q) error) func(*Snapshot, context.Context, io.Writer, Q) error {
	question := declareAboutTrace(name, title, func(l *localTrace, ctx context.Context, out io.Writer, q Q) (struct{}, error) {
		return struct{}{}, write(l, ctx, out, q)
	})
	return func(s *Snapshot, ctx context.Context, out io.Writer, q Q) error {
		_, err := question.ask(ctx, s, out, q)
		return err
	}
}

// aboutFile declares a question about a path. One like HOST:PATH is answered on
// that host, where the function gets just PATH.
func aboutFile[Q, A any](name string, answer func(ctx context.Context, path string, q Q) (A, error)) func(context.Context, string, Q) (A, error) {
	c := declare(name, func(ctx context.Context, _ *server, q about[string, Q], _ partFunc) (A, error) {
		return answer(ctx, localPath(q.Subject), q.Question)
	})
	return func(ctx context.Context, path string, q Q) (_ A, err error) {
		defer panics.Catch(&err)
		host, path := remote.Split(path)
		if host == "" {
			return answer(ctx, path, q)
		}
		return c.sendToHost(ctx, host, about[string, Q]{path, q}, noParts)
	}
}

// AboutHost declares a question that is answered on a host, or here if its name is empty. It also lets
// a package that the engine does not know use the link. The result must be a package variable.
func AboutHost[Q, A any](name string, answer func(context.Context, Q) (A, error)) func(ctx context.Context, host string, q Q) (A, error) {
	c := declare(name, func(ctx context.Context, _ *server, q Q, _ partFunc) (A, error) { return answer(ctx, q) })
	return func(ctx context.Context, host string, q Q) (_ A, err error) {
		defer panics.Catch(&err)
		if host == "" {
			return answer(ctx, q)
		}
		return c.sendToHost(ctx, host, q, noParts)
	}
}

// An about is a question together with the snapshot or the path that it is about.
type about[S, Q any] struct {
	Subject  S
	Question Q
}

// A request is one asking of a question about a snapshot. Its functions hide the
// types of question and answer from the backend. A backend either calls compute,
// or sends what encode returns to another engine and passes the reply to decode.
type request struct {
	name    string
	title   string
	compute func(context.Context, *localTrace) error

	encode      func(snapshotID) ([]byte, error)
	receivePart partFunc
	decode      func(answer []byte) error
}

// A traceQuestion is a question about a snapshot, with the function that answers it.
type traceQuestion[Q, A any] struct {
	name   string
	title  string
	answer func(l *localTrace, ctx context.Context, out io.Writer, q Q) (A, error)
}

func declareAboutTrace[Q, A any](name, title string, answer func(*localTrace, context.Context, io.Writer, Q) (A, error)) traceQuestion[Q, A] {
	question := traceQuestion[Q, A]{name, title, answer}
	declare(name, question.serve)
	return question
}

// ask puts the question to a snapshot's backend. An answer that is a stream goes to out.
func (t traceQuestion[Q, A]) ask(ctx context.Context, s *Snapshot, out io.Writer, q Q) (answer A, err error) {
	defer panics.Catch(&err)
	ctx, end := s.running.add(ctx)
	defer end()
	err = s.backend.answer(ctx, request{
		name:  t.name,
		title: t.title,
		compute: func(ctx context.Context, l *localTrace) (err error) {
			answer, err = t.answer(l, ctx, out, q)
			return err
		},
		encode: func(id snapshotID) ([]byte, error) {
			return wire.Encode(about[snapshotID, Q]{id, q})
		},
		receivePart: func(part []byte) error {
			if out == nil {
				return noParts(part)
			}
			_, err := out.Write(part)
			return err
		},
		decode: func(data []byte) (err error) {
			answer, err = wire.Decode[A](data)
			return err
		},
	})
	if err != nil && errors.Is(context.Cause(ctx), ErrCancelled) {
		err = ErrCancelled
	}
	return answer, err
}

// serve asks the question on behalf of a client.
func (t traceQuestion[Q, A]) serve(ctx context.Context, srv *server, q about[snapshotID, Q], sendPart partFunc) (none A, _ error) {
	const partSize = 64 << 10
	s, err := srv.snapshot(q.Subject)
	if err != nil {
		return none, err
	}
	out := bufio.NewWriterSize(sendPart, partSize)
	answer, err := t.ask(ctx, s, out, q.Question)
	if err != nil {
		return none, err
	}
	return answer, out.Flush()
}

// A partFunc takes the parts of a reply that precede its answer.
type partFunc func([]byte) error

// Write passes data on as one part.
func (f partFunc) Write(data []byte) (int, error) {
	if err := f(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

func noParts([]byte) error { return errors.New("the remote engine sent more than was asked for") }

// A declaration is a question as a server sees it.
type declaration struct {
	question, answer reflect.Type
	serve            func(ctx context.Context, srv *server, question []byte, sendPart partFunc) ([]byte, error)
}

// declarations holds every question by its name.
var declarations = map[string]declaration{}

// declare makes a question known to the server, and returns it as a client sees it.
func declare[Q, A any](name string, answer func(context.Context, *server, Q, partFunc) (A, error)) call[Q, A] {
	if _, taken := declarations[name]; taken {
		panic("two questions are named " + name)
	}
	serve := func(ctx context.Context, srv *server, question []byte, sendPart partFunc) ([]byte, error) {
		q, err := wire.Decode[Q](question)
		if err != nil {
			return nil, err
		}
		a, err := answer(ctx, srv, q, sendPart)
		if err != nil {
			return nil, err
		}
		return wire.Encode(a)
	}
	declarations[name] = declaration{question: reflect.TypeFor[Q](), answer: reflect.TypeFor[A](), serve: serve}
	return call[Q, A]{name}
}

// A call is a question as a client sees it.
type call[Q, A any] struct{ name string }

// sendToHost is like send, and logs in first if the host has no link.
func (c call[Q, A]) sendToHost(ctx context.Context, host string, q Q, receivePart partFunc) (none A, _ error) {
	link, err := HostNamed(host).Link(ctx, nil)
	if err != nil {
		return none, err
	}
	return c.send(ctx, link, q, receivePart)
}

func (c call[Q, A]) send(ctx context.Context, link *remote.Link, q Q, receivePart partFunc) (none A, _ error) {
	question, err := wire.Encode(q)
	if err != nil {
		return none, err
	}
	answer, err := link.Call(ctx, c.name, question, receivePart)
	if err != nil {
		return none, err
	}
	return wire.Decode[A](answer)
}
