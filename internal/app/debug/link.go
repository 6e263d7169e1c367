package debug

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/wire"
)

// A session on another host lasts as long as the call that has started it. So
// it closes when the link is lost. Each of its methods is a call of its own.

// A method is one of [Session] as a call.
type method[Q, A any] struct{ name string }

// A request is the question of a method, with the key of its session.
type request[Q any] struct {
	Session  string
	Question Q
}

// A servedMethod is a method as the server sees it.
type servedMethod struct {
	types []reflect.Type
	serve func(ctx context.Context, srv *Server, question []byte) ([]byte, error)
}

var methods = map[string]servedMethod{}

func declare[Q, A any](name string, answer func(Session, context.Context, Q) (A, error)) method[Q, A] {
	serve := func(ctx context.Context, srv *Server, question []byte) ([]byte, error) {
		r, err := wire.Decode[request[Q]](question)
		if err != nil {
			return nil, err
		}
		s, found := srv.sessions.Load(r.Session)
		if !found {
			return nil, errors.New("the session is closed")
		}
		a, err := answer(s.(Session), ctx, r.Question)
		if err != nil {
			return nil, err
		}
		return wire.Encode(a)
	}
	methods[name] = servedMethod{types: []reflect.Type{reflect.TypeFor[Q](), reflect.TypeFor[A]()}, serve: serve}
	return method[Q, A]{name}
}

type nothing struct{}

func withoutAnswer[Q any](do func(Session, context.Context, Q) error) func(Session, context.Context, Q) (nothing, error) {
	return func(s Session, ctx context.Context, q Q) (nothing, error) { return nothing{}, do(s, ctx, q) }
}

var (
	watchMethod        = declare("watch", Session.Watch)
	moveMethod         = declare("move", Session.Move)
	breakMethod        = declare("break", Session.Break)
	deleteMethod       = declare("delete", withoutAnswer(Session.Delete))
	threadsMethod      = declare("threads", Session.Threads)
	chooseThreadMethod = declare("choose thread", withoutAnswer(Session.ChooseThread))
	valuesMethod       = declare("values", Session.Values)
	arrayMethod        = declare("array", Session.Array)
	filesMethod        = declare("files", Session.Files)
	closeMethod        = declare("close", func(s Session, _ context.Context, _ nothing) (nothing, error) {
		s.Close()
		return nothing{}, nil
	})
)

const (
	callPrefix = "debug "
	startCall  = "start"
)

// protocol is a digest of the methods and their types. It is part of each call's
// name, since the greeting of an engine covers only the viewer's questions.
var protocol = sync.OnceValue(func() string {
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(methods)) {
		for _, t := range append(methods[name].types, reflect.TypeFor[Job]()) {
			text, _ := wire.Describe(t) // A type that is not plain fails when it is sent.
			_, _ = fmt.Fprintln(digest, name, text)
		}
	}
	return fmt.Sprintf("%s%x ", callPrefix, digest.Sum(nil)[:6])
})

// A Server has the sessions of one client.
type Server struct{ sessions sync.Map }

// Handle is a [remote.Handler] for the calls of sessions.
func (srv *Server) Handle(ctx context.Context, call string, question []byte, part func([]byte) error) ([]byte, error) {
	name, fits := strings.CutPrefix(call, protocol())
	m, found := methods[name]
	switch {
	case fits && name == startCall:
		return nil, srv.start(ctx, question, part)
	case fits && found:
		return m.serve(ctx, srv, question)
	case strings.HasPrefix(call, callPrefix):
		return nil, errors.New("the prvlens there debugs in another way than this one; use the same version at both ends")
	}
	return nil, fmt.Errorf("there is no question %q", call)
}

// start sends the key of a new session, and keeps that until ctx ends.
func (srv *Server) start(ctx context.Context, question []byte, part func([]byte) error) error {
	job, err := wire.Decode[Job](question)
	if err != nil {
		return err
	}
	s, err := startLocal(ctx, job)
	if err != nil {
		return err
	}
	defer s.Close()
	key := rand.Text()
	srv.sessions.Store(key, s)
	defer srv.sessions.Delete(key)
	if err := part([]byte(key)); err != nil {
		return err
	}
	<-ctx.Done()
	return ctx.Err()
}

// A remoteSession is a [Session] on another host.
type remoteSession struct {
	link   *remote.Link
	key    string
	hangUp context.CancelFunc
}

func startRemote(ctx context.Context, host string, job Job, tell func(string)) (Session, error) {
	link, err := engine.HostNamed(host).Link(ctx, tell)
	if err != nil {
		return nil, err
	}
	question, err := wire.Encode(job)
	if err != nil {
		return nil, err
	}
	lifetime, hangUp := context.WithCancel(context.Background())
	keys, ended := make(chan string), make(chan error, 1)
	go func() {
		_, err := link.Call(lifetime, protocol()+startCall, question, func(key []byte) error {
			select {
			case keys <- string(key):
			case <-lifetime.Done():
			}
			return nil
		})
		ended <- cmp.Or(err, errors.New("the session has ended at once"))
	}()
	select {
	case key := <-keys:
		return &remoteSession{link: link, key: key, hangUp: hangUp}, nil
	case err = <-ended:
	case <-ctx.Done():
		err = ctx.Err()
	}
	hangUp()
	return nil, err
}

func (m method[Q, A]) call(ctx context.Context, s *remoteSession, q Q) (none A, _ error) {
	question, err := wire.Encode(request[Q]{s.key, q})
	if err != nil {
		return none, err
	}
	answer, err := s.link.Call(ctx, protocol()+m.name, question, func([]byte) error { return nil })
	if err != nil {
		return none, err
	}
	return wire.Decode[A](answer)
}

func (s *remoteSession) Watch(ctx context.Context, seen Seen) (State, error) {
	return watchMethod.call(ctx, s, seen)
}

func (s *remoteSession) Move(ctx context.Context, m Move) ([]int, error) {
	return moveMethod.call(ctx, s, m)
}

func (s *remoteSession) Break(ctx context.Context, b Breakpoint) (Breakpoint, error) {
	return breakMethod.call(ctx, s, b)
}

func (s *remoteSession) Delete(ctx context.Context, id int) error {
	_, err := deleteMethod.call(ctx, s, id)
	return err
}

func (s *remoteSession) Threads(ctx context.Context, rank int) ([]Thread, error) {
	return threadsMethod.call(ctx, s, rank)
}

func (s *remoteSession) ChooseThread(ctx context.Context, choice ThreadChoice) error {
	_, err := chooseThreadMethod.call(ctx, s, choice)
	return err
}

func (s *remoteSession) Values(ctx context.Context, q ValuesQuestion) ([]Variable, error) {
	return valuesMethod.call(ctx, s, q)
}

func (s *remoteSession) Array(ctx context.Context, q ArrayQuestion) (Array, error) {
	return arrayMethod.call(ctx, s, q)
}

func (s *remoteSession) Files(ctx context.Context, rank int) ([]string, error) {
	return filesMethod.call(ctx, s, rank)
}

// Close waits until the far end has let go of the job, since a launcher of the engine might cut that short.
func (s *remoteSession) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_, _ = closeMethod.call(ctx, s, nothing{}) // A lost link closes the session too.
	s.hangUp()
}
